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
	expectFilesKept(t, oldFiles, p.files(t), 0)
	grew := !maps.Equal(oldFiles, p.files(t))
	expectSame(t, "with nothing new, tags", oldTags, p.tags(t))

	next := p.release(t, "<="+nextVersion)
	if len(next.Published) != 1 || next.Catalog.Head != nextVersion {
		t.Errorf("want only %s published, as the head; got %+v", nextVersion, next)
	}
	if next.Kept != idle.Kept || next.Kept == 0 {
		t.Errorf("%d versions were published before, and %d are kept", idle.Kept, next.Kept)
	}
	if grew && len(next.Drifted) == 0 {
		t.Error("the bundles have gained lines, and nobody is told that only a rebuild ships them")
	}

	expectFilesKept(t, oldFiles, p.files(t), 1)
	expectImagesKept(t, p, oldTags)
}

func expectSame(t *testing.T, what string, before, after map[string]string) {
	t.Helper()
	if diff := cmp.Diff(before, after); diff != "" {
		t.Errorf("%s changed (-before +after):\n%s", what, diff)
	}
}

// reworded are the lines that a release generated, and that today's program has others in place of.
var reworded = facts{"description: Initialized, Deployed, ReleaseFailed or Irreconcilable."}

// expectFilesKept lets the generated files gain lines, since they show today's output, and no other file change.
func expectFilesKept(t *testing.T, before, after map[string]string, addedVersions int) {
	t.Helper()
	for name, old := range before {
		switch {
		case name == catalogFile:
			expectEntriesKept(t, old, after[name], addedVersions)
		case name == lockFile || strings.HasPrefix(name, "bundles/"):
			expectLinesKept(t, name, old, after[name])
		default:
			if diff := cmp.Diff(old, after[name]); diff != "" {
				t.Errorf("%s changed (-before +after):\n%s", name, diff)
			}
		}
	}
}

// expectLinesKept wants them in their order, too.
func expectLinesKept(t *testing.T, name, before, after string) {
	t.Helper()
	rest := strings.Split(after, "\n")
	for line := range strings.SplitSeq(before, "\n") {
		at := slices.Index(rest, line)
		if at < 0 && !slices.Contains(reworded, strings.TrimSpace(line)) {
			t.Errorf("%s lost the line %q", name, line)
		}
		rest = rest[at+1:]
	}
}

// expectEntriesKept compares the catalog's bundles. Its package and channels follow the newest version.
func expectEntriesKept(t *testing.T, before, after string, added int) {
	t.Helper()
	old, current := bundleEntries(before), bundleEntries(after)
	if len(old) == 0 || len(current) != len(old)+added {
		t.Fatalf("the catalog went from %d bundles to %d", len(old), len(current))
	}
	for i := range old {
		expectLinesKept(t, catalogFile, old[i], current[i])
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
