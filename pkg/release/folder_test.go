package release_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func TestUsersFileInABundleFolderIsNeverLost(t *testing.T) {
	for name, c := range map[string]struct{ file, extra string }{
		"unchanged bundle": {"bundles/sample-operator/1.1.0/NOTES.md", ""},
		"changed bundle":   {"bundles/sample-operator/1.1.0/manifests/mine.yaml", otherSummary},
		"stale bundle":     {"bundles/sample-operator/7.0.0/manifests/mine.crd.yaml", ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.release("1.1.0")
			file := filepath.Join(w.dir, c.file)
			fixture.WriteFile(t, file, "mine")

			w.extra = c.extra
			fails(t, w.project().Generate(t.Context(), false), c.file)
			w.refuse("1.1.0", c.file)
			equal(t, "the file", fixture.ReadFile(t, file), "mine")
		})
	}
}

func TestRenamedCRDIsNotTakenForAUsersFile(t *testing.T) {
	w := newWorld(t)
	succeeds(t, w.project().Vendor(t.Context(), release.ChartOptions{}))
	succeeds(t, w.project().Generate(t.Context(), false))

	w.extra = otherGroup
	s := succeeds(t, w.project().Generate(t.Context(), false))
	old := "bundles/sample-operator/1.1.0/manifests/samples.charts.example.com.crd.yaml"
	if _, err := os.Stat(filepath.Join(w.dir, old)); err == nil || !slices.Contains(s.Changed, old) {
		t.Errorf("%s stays: %v", old, s.Changed)
	}
}

func TestUsersAdditionToTheLayoutIsNeverLost(t *testing.T) {
	w := newWorld(t)
	w.options.Registry = ""
	w.release("1.0.0")
	dist := filepath.Join(w.dir, "dist")

	for _, name := range []string{"notes.txt", "blobs/sha256/mine"} {
		fixture.WriteFile(t, filepath.Join(dist, name), "mine")
		w.refuse("1.0.0", name)
		fixture.Must(t, os.Remove(filepath.Join(dist, name)))
	}
	w.release("1.0.0")

	named := layout.WithAnnotations(map[string]string{"org.opencontainers.image.ref.name": "mine"})
	fixture.Must(t, layout.Path(dist).AppendImage(empty.Image, named))
	w.refuse("1.0.0", "the image mine")
}

func TestWhatAKilledRunLeftIsClearedAway(t *testing.T) {
	w := newWorld(t)
	w.release("1.0.0")
	for _, usersOwn := range []string{".notes.1", "bundles/sample-operator/.1.0.0.2/backup.yaml", "catalog/.catalog.yaml.swp"} {
		fixture.WriteFile(t, filepath.Join(w.dir, usersOwn), "mine")
	}
	want, err := fileset.ReadDir(w.dir)
	fixture.Must(t, err)

	for _, leftover := range []string{
		"catalog/sample-operator/.catalog.yaml.4021",
		"charts/sample/.lock.yaml.17",
		"charts/sample/.sample-1.1.0.tgz.93",
		"bundles/sample-operator/.1.0.0.55/new/metadata/annotations.yaml",
		".dist.808/old/oci-layout",
	} {
		fixture.WriteFile(t, filepath.Join(w.dir, leftover), "half")
	}
	succeeds(t, w.project().Generate(t.Context(), false))

	got, err := fileset.ReadDir(w.dir)
	fixture.Must(t, err)
	equal(t, "files that differ", got.Changes(want), nil)
}
