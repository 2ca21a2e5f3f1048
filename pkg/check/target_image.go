package check

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
)

const (
	configsLabel  = "operators.operatorframework.io.index.configs.v1"
	databaseLabel = "operators.operatorframework.io.index.database.v1"
	refAnnotation = "org.opencontainers.image.ref.name"
)

var errOtherImage = errors.New("neither a bundle nor a catalog: it has neither of the labels " + packageKey + " and " + configsLabel)

func findInRegistry(reference string, pull Pull) ([]Target, error) {
	image, err := pull(reference)
	if err != nil {
		return nil, err
	}
	t, err := imageTarget(reference, image, true)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", reference, err)
	}
	return []Target{t}, nil
}

// imageTarget goes by the labels. If told to search, it also looks into an image that has none for a bundle's files.
func imageTarget(name string, image v1.Image, search bool) (Target, error) {
	config, err := image.ConfigFile()
	if err != nil {
		return Target{}, err
	}
	t := Target{name: name, labels: map[string]string{}}
	maps.Copy(t.labels, config.Config.Labels)
	t.open = func() (fs.FS, error) {
		files, err := unpack(image, bundleLimits, manifestsDir, metadataDir)
		return files.FS(), err
	}
	switch {
	case t.labels[configsLabel] != "":
		dir := strings.TrimPrefix(path.Clean("/"+t.labels[configsLabel]), "/")
		t.name, t.kind = shown(name, cmp.Or(dir, ".")), catalogTarget
		t.open = func() (fs.FS, error) {
			files, err := unpack(image, catalogLimits, dir)
			if dir != "" {
				files = files.Sub(dir)
			}
			return files.FS(), err
		}
	case t.labels[packageKey] != "" || t.labels[mediaTypeKey] != "":
	case t.labels[databaseLabel] != "":
		return Target{}, errors.New("a catalog in the SQLite format; convert it with opm migrate")
	case !search:
		return Target{}, errOtherImage
	default:
		fsys, err := t.open()
		if err != nil {
			return Target{}, err
		}
		if _, err := fs.Stat(fsys, metadataDir); err != nil {
			return Target{}, errOtherImage
		}
	}
	return t, nil
}

func isLayout(dir string) bool { return exists(dir, "oci-layout") }

// findInLayout returns each bundle and catalog image once, or only those of the wanted name or tag.
func findInLayout(dir, wanted string) ([]Target, error) {
	if _, err := readText(filepath.Join(dir, "index.json")); err != nil {
		return nil, fmt.Errorf("reading the OCI layout %s: index.json: %w", dir, err)
	}
	index, err := layout.ImageIndexFromPath(dir)
	if err != nil {
		return nil, fmt.Errorf("reading the OCI layout %s: %w", dir, err)
	}
	manifest, err := index.IndexManifest()
	if err != nil {
		return nil, fmt.Errorf("reading the OCI layout %s: index.json: %w", dir, err)
	}
	var targets []Target
	seen := map[v1.Hash]bool{}
	for _, entry := range manifest.Manifests {
		ref := cmp.Or(entry.Annotations[refAnnotation], entry.Digest.String())
		if seen[entry.Digest] || wanted != "" && ref != wanted && !strings.HasSuffix(ref, ":"+wanted) && !strings.HasSuffix(ref, "/"+wanted) {
			continue
		}
		seen[entry.Digest] = true
		name := filepath.ToSlash(filepath.Clean(dir)) + ":" + ref
		t, err := layoutTarget(name, index, entry, wanted != "" || len(manifest.Manifests) == 1)
		if err == nil {
			targets = append(targets, t)
		} else if !errors.Is(err, errOtherImage) {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	if len(targets) == 0 {
		return nil, errors.New(strings.TrimSpace(fmt.Sprintf("the OCI layout %s has no bundle or catalog image %s", dir, wanted)))
	}
	return targets, nil
}

// layoutTarget takes the first image of a multi-platform index: all have the same manifests.
func layoutTarget(name string, index v1.ImageIndex, entry v1.Descriptor, search bool) (Target, error) {
	const maxNesting = 4
	for depth := 0; entry.MediaType.IsIndex() && depth < maxNesting; depth++ {
		child, err := index.ImageIndex(entry.Digest)
		if err != nil {
			return Target{}, err
		}
		manifest, err := child.IndexManifest()
		if err != nil || len(manifest.Manifests) == 0 {
			return Target{}, cmp.Or(err, errOtherImage)
		}
		index, entry = child, manifest.Manifests[0]
	}
	if !entry.MediaType.IsImage() {
		return Target{}, errOtherImage
	}
	image, err := index.Image(entry.Digest)
	if err != nil {
		return Target{}, err
	}
	return imageTarget(name, image, search)
}
