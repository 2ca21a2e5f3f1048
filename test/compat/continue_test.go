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
	"github.com/operator-framework/operator-registry/alpha/declcfg"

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
	Rebuilt            []struct{ Version, Replaces, After string }
	Kept               int
	Catalog            struct {
		Head    string
		Updated bool
	}
}

func (r releaseReport) published() string {
	var versions []string
	for _, build := range r.Published {
		versions = append(versions, build.Version)
	}
	return strings.Join(versions, " ")
}

func (p project) release(t *testing.T, versions string, flags ...string) releaseReport {
	t.Helper()
	return p.report(t, append([]string{"release", "--versions", versions, "--catalog-base", registryHost + "/" + catalogBase}, flags...)...)
}

// report runs a command that publishes.
func (p project) report(t *testing.T, args ...string) releaseReport {
	t.Helper()
	var report releaseReport
	fixture.Must(t, json.Unmarshal([]byte(p.write(t, 0, append(args, "-o", "json")...)), &report))
	return report
}

// continuesRelease has today's program carry on from the project folder and the registry that a release left.
func continuesRelease(t *testing.T, program, pins string) {
	p := restoreProject(t, program, pins)
	oldFiles, oldTags, oldEntries := p.files(t), p.tags(t), p.catalog(t).Bundles
	p.verify(t)

	idle := p.release(t, "<"+nextVersion)
	if len(idle.Published) > 0 || idle.Catalog.Updated {
		t.Errorf("a run with nothing new did something: %+v", idle)
	}
	expectSame(t, "with nothing new, tags", oldTags, p.tags(t))
	if !maps.Equal(oldFiles, p.files(t)) && len(idle.Drifted) == 0 {
		t.Error("the bundles have changed, and nobody is told that only a rebuild ships that")
	}

	next := p.release(t, "<="+nextVersion)
	if next.published() != nextVersion || next.Catalog.Head != nextVersion {
		t.Errorf("want only %s published, as the head; got %+v", nextVersion, next)
	}
	if next.Kept != idle.Kept || next.Kept == 0 {
		t.Errorf("%d versions were published before, and %d are kept", idle.Kept, next.Kept)
	}

	expectFilesKept(t, oldFiles, p.files(t))
	expectImagesKept(t, p, oldTags)
	expectSame(t, "the published entries", oldEntries, p.catalog(t).Bundles[:len(oldEntries)])
	p.verify(t)
	p.run(t, 0, "validate")
}

func expectSame[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// expectFilesKept lets the generated files change, since they show today's output, and the lock file gain lines.
func expectFilesKept(t *testing.T, before, after map[string]string) {
	t.Helper()
	for name, old := range before {
		switch {
		case name == catalogFile || strings.HasPrefix(name, "bundles/"):
			if after[name] == "" {
				t.Errorf("%s is gone", name)
			}
		case name == lockFile:
			expectLinesKept(t, name, old, after[name])
		default:
			expectSame(t, name, old, after[name])
		}
	}
}

// expectLinesKept wants them in their order, too.
func expectLinesKept(t *testing.T, name, before, after string) {
	t.Helper()
	rest := strings.Split(after, "\n")
	for line := range strings.SplitSeq(before, "\n") {
		at := slices.Index(rest, line)
		if at < 0 {
			t.Errorf("%s lost the line %q", name, line)
		}
		rest = rest[at+1:]
	}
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

		if strings.Contains(tag, ":sha256-") {
			continue // a signature has no layers to unpack, and "verify" reads it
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

// catalog returns the published one, as opm reads it.
func (p project) catalog(t *testing.T) *declcfg.DeclarativeConfig {
	t.Helper()
	files := fixture.Files(t, fixture.Pull(t, p.store+"/"+movingTag, "amd64"))
	content, err := declcfg.LoadReader(strings.NewReader(files["configs/sample-operator/catalog.yaml"]))
	fixture.Must(t, err)
	_, err = declcfg.ConvertToModel(*content)
	fixture.Must(t, err)
	return content
}
