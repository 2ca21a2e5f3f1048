//go:build compat

package compat

import (
	"archive/zip"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/agones-operator/agones-olm/test/fixture"
)

// tagAnnotation holds an image's "repository:tag" in the stored registry, which is an OCI layout.
const tagAnnotation = "org.opencontainers.image.ref.name"

// restoreProject sets up the project folder and the registry that a release left.
// It leaves out the tags that start with any of unpushed, as if that release had been killed before them.
func restoreProject(t *testing.T, program, pins string, unpushed ...string) project {
	t.Helper()
	p := emptyProject(t, program)
	unzip(t, filepath.Join(pins, projectPin), p.dir)

	images := t.TempDir()
	unzip(t, filepath.Join(pins, registryPin), images)
	index, err := layout.ImageIndexFromPath(images)
	fixture.Must(t, err)
	listing, err := index.IndexManifest()
	fixture.Must(t, err)
	contents, err := partial.Manifests(index)
	fixture.Must(t, err)

	for i, entry := range listing.Manifests {
		if slices.ContainsFunc(unpushed, func(prefix string) bool { return strings.HasPrefix(entry.Annotations[tagAnnotation], prefix) }) {
			continue
		}

		tag, err := name.NewTag(p.store + "/" + entry.Annotations[tagAnnotation])
		fixture.Must(t, err)
		fixture.Must(t, remote.Push(tag, contents[i].(remote.Taggable)))
	}
	p.pushCatalogBase(t) // the stored one has no opm in it
	return p
}

func unzip(t *testing.T, file, dir string) {
	t.Helper()
	archive, err := zip.OpenReader(file)
	fixture.Must(t, err)
	fixture.Must(t, os.CopyFS(dir, archive))
	fixture.Must(t, archive.Close())
}

// fileNames lists the files below dir, relative to it and sorted.
func fileNames(t *testing.T, dir string) []string {
	t.Helper()
	var names []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	fixture.Must(t, err)
	return names
}
