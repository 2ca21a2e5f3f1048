package load

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
)

const (
	refAnnotation   = "org.opencontainers.image.ref.name"
	maxIndexNesting = 4
)

// findInLayout returns each bundle and catalog image once, or only those of the wanted name or tag.
func findInLayout(dir, wanted string) ([]Target, error) {
	index, entries, err := readLayout(dir)
	if err != nil {
		return nil, fmt.Errorf("reading the OCI layout %s: %w", dir, err)
	}
	// Only an image that the user must have meant is worth unpacking to see what it is.
	search := wanted != "" || len(entries) == 1

	var targets []Target
	seen := map[v1.Hash]bool{}
	for _, entry := range entries {
		ref := cmp.Or(entry.Annotations[refAnnotation], entry.Digest.String())
		if seen[entry.Digest] || !isWanted(ref, wanted) {
			continue
		}
		seen[entry.Digest] = true

		name := filepath.ToSlash(filepath.Clean(dir)) + ":" + ref
		t, err := layoutTarget(name, index, entry, search)
		if errors.Is(err, errOtherImage) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		targets = append(targets, t)
	}

	if len(targets) == 0 {
		message := fmt.Sprintf("the OCI layout %s has no bundle or catalog image %s", dir, wanted)
		return nil, errors.New(strings.TrimSpace(message))
	}
	return targets, nil
}

func readLayout(dir string) (v1.ImageIndex, []v1.Descriptor, error) {
	// The library reads it with no limits.
	if _, err := readText(filepath.Join(dir, "index.json")); err != nil {
		return nil, nil, fmt.Errorf("index.json: %w", err)
	}

	index, err := layout.ImageIndexFromPath(dir)
	if err != nil {
		return nil, nil, err
	}
	manifest, err := index.IndexManifest()
	if err != nil {
		return nil, nil, fmt.Errorf("index.json: %w", err)
	}
	return index, manifest.Manifests, nil
}

func isWanted(ref, wanted string) bool {
	return wanted == "" || ref == wanted || strings.HasSuffix(ref, ":"+wanted) || strings.HasSuffix(ref, "/"+wanted)
}

// layoutTarget takes the first image of a multi-platform index: all have the same manifests.
func layoutTarget(name string, index v1.ImageIndex, entry v1.Descriptor, search bool) (Target, error) {
	for depth := 0; entry.MediaType.IsIndex() && depth < maxIndexNesting; depth++ {
		child, err := index.ImageIndex(entry.Digest)
		if err != nil {
			return nil, err
		}
		manifest, err := child.IndexManifest()
		if err != nil {
			return nil, err
		}
		if len(manifest.Manifests) == 0 {
			return nil, errOtherImage
		}
		index = child
		entry = manifest.Manifests[0]
	}
	if !entry.MediaType.IsImage() {
		return nil, errOtherImage
	}

	image, err := index.Image(entry.Digest)
	if err != nil {
		return nil, err
	}
	return imageTarget(name, image, search)
}
