//go:build compat

package compat

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/crane"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	"github.com/agones-operator/agones-olm/test/fixture"
)

const (
	// A release's stored project has published the versions of the sample before nextVersion.
	nextVersion = "1.2.0"

	catalogFile = "catalog/sample-operator/catalog.yaml"
	lockFile    = "charts/sample/lock.yaml"
	movingTag   = "org/sample-operator-catalog:latest"
)

// releaseReport is the part of "-o json" that says what was published.
type releaseReport struct {
	Published, Drifted []struct{ Version string }
	Kept               int
	Catalog            struct {
		Head    string
		Updated bool
	}
}

func (p project) release(t *testing.T, versions string) releaseReport {
	t.Helper()
	printed := p.run(t, 0, "release", "-o", "json", "--versions", versions,
		"--registry", namespace, "--catalog-base", registryHost+"/"+catalogBase)

	var report releaseReport
	fixture.Must(t, json.Unmarshal([]byte(printed), &report))
	return report
}

// continuesRelease has today's program carry on from the project folder and the registry that a release left.
func continuesRelease(t *testing.T, program, pins string) {
	p := restoreProject(t, program, pins)
	oldFiles := p.files(t)
	oldTags := p.tags(t)

	idle := p.release(t, "<"+nextVersion)
	if len(idle.Published) > 0 || idle.Catalog.Updated {
		t.Errorf("a run with nothing new did something: %+v", idle)
	}
	expectSame(t, "with nothing new, files", oldFiles, p.files(t))
	expectSame(t, "with nothing new, tags", oldTags, p.tags(t))

	next := p.release(t, "<="+nextVersion)
	if len(next.Published) != 1 || next.Catalog.Head != nextVersion {
		t.Errorf("want only %s published, as the head; got %+v", nextVersion, next)
	}
	if next.Kept != idle.Kept || next.Kept == 0 {
		t.Errorf("%d versions were published before, and %d are kept", idle.Kept, next.Kept)
	}
	if len(next.Drifted) > 0 {
		t.Errorf("users would be told to rebuild %v", next.Drifted)
	}

	expectFilesKept(t, oldFiles, p.files(t))
	expectImagesKept(t, p, oldTags)
}

func expectSame(t *testing.T, what string, before, after map[string]string) {
	t.Helper()
	if diff := cmp.Diff(before, after); diff != "" {
		t.Errorf("%s changed (-before +after):\n%s", what, diff)
	}
}

// expectFilesKept lets the two files that list every version grow, and no other file change.
func expectFilesKept(t *testing.T, before, after map[string]string) {
	t.Helper()
	for name, old := range before {
		switch name {
		case catalogFile:
			expectEntriesKept(t, old, after[name])
		case lockFile:
			if lost := parseFacts(old).lostIn(parseFacts(after[name])); len(lost) > 0 {
				t.Errorf("%s lost these lines:\n%s", name, lost)
			}
		default:
			if diff := cmp.Diff(old, after[name]); diff != "" {
				t.Errorf("%s changed (-before +after):\n%s", name, diff)
			}
		}
	}
}

// expectEntriesKept compares the catalog's bundles. Its package and channels follow the newest version.
func expectEntriesKept(t *testing.T, before, after string) {
	t.Helper()
	old, current := bundleEntries(before), bundleEntries(after)
	if len(old) == 0 || len(current) != len(old)+1 {
		t.Errorf("the catalog went from %d bundles to %d", len(old), len(current))
	}
	if lost := old.lostIn(current); len(lost) > 0 {
		t.Errorf("%s lost or changed these entries:\n%s", catalogFile, lost)
	}
}

func bundleEntries(catalog string) facts {
	documents := strings.Split(catalog, "---\n")
	return slices.DeleteFunc(documents, func(document string) bool {
		return !strings.Contains(document, "schema: olm.bundle\n")
	})
}

// expectImagesKept checks that only the newest catalog's tag has moved, and that every old digest still pulls whole.
func expectImagesKept(t *testing.T, p project, before map[string]string) {
	t.Helper()
	after := p.tags(t)
	for _, tag := range slices.Sorted(maps.Keys(before)) {
		moved := after[tag] != before[tag]
		if moved != (tag == movingTag) {
			t.Errorf("%s was %s, and is %s", tag, before[tag], after[tag])
		}

		stored, err := crane.Get(p.store + "/" + tag + "@" + before[tag])
		fixture.Must(t, err)
		if err := validateWhole(stored); err != nil {
			t.Errorf("%s: %v", tag, err)
		}
	}
}

func validateWhole(stored *remote.Descriptor) error {
	if stored.MediaType.IsIndex() {
		index, err := stored.ImageIndex()
		if err != nil {
			return err
		}
		return validate.Index(index)
	}

	image, err := stored.Image()
	if err != nil {
		return err
	}
	return validate.Image(image)
}

// files returns the text of each file in the project's folder.
func (p project) files(t *testing.T) map[string]string {
	t.Helper()
	files := map[string]string{}
	for _, name := range fileNames(t, p.dir) {
		files[name] = fixture.ReadFile(t, filepath.Join(p.dir, name))
	}
	return files
}

// tags maps every "repository:tag" of the registry to its digest.
func (p project) tags(t *testing.T) map[string]string {
	t.Helper()
	repositories, err := crane.Catalog(p.store)
	fixture.Must(t, err)
	return fixture.Tags(t, p.store, repositories...)
}
