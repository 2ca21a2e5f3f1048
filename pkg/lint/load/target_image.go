package load

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
)

const (
	configsLabel  = "operators.operatorframework.io.index.configs.v1"
	databaseLabel = "operators.operatorframework.io.index.database.v1"
)

var errOtherImage = errors.New("neither a bundle nor a catalog: it has neither of the labels " + PackageKey + " and " + configsLabel)

func findInRegistry(reference string, pull Pull) ([]Target, error) {
	reference = strings.TrimSuffix(reference, "/")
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
		return nil, err
	}
	labels := map[string]string{} // never nil, which would stand for a folder
	maps.Copy(labels, config.Config.Labels)

	switch {
	case labels[configsLabel] != "":
		return catalogImage(name, image, cleanPath(labels[configsLabel])), nil
	case labels[PackageKey] != "" || labels[MediaTypeKey] != "":
		return bundleImage(name, image, labels), nil
	case labels[databaseLabel] != "":
		return nil, errors.New("a catalog in the SQLite format; convert it with opm migrate")
	case !search:
		return nil, errOtherImage
	}

	fsys, err := unpackBundle(image)
	if err != nil {
		return nil, err
	}
	if _, err := fs.Stat(fsys, MetadataDir); err != nil {
		return nil, errOtherImage
	}
	return bundleImage(name, image, labels), nil
}

func bundleImage(name string, image v1.Image, labels map[string]string) BundleTarget {
	read := func(cache *Cache) *Bundle {
		fsys, err := unpackBundle(image)
		if err != nil {
			return UnreadableBundle(name, cannotUnpack(name, err))
		}
		return ReadBundle(Source{Name: name, Labels: labels}, fsys, cache)
	}
	return BundleTarget{Name: name, Read: read}
}

func unpackBundle(image v1.Image) (fs.FS, error) {
	files, err := unpack(image, bundleLimits, ManifestsDir, MetadataDir)
	return files.FS(), err
}

// catalogImage takes the catalog from a folder of the image, or from its root if dir is empty.
func catalogImage(imageName string, image v1.Image, dir string) CatalogTarget {
	name := finding.Join(imageName, cmp.Or(dir, "."))
	read := func() *Catalog {
		files, err := unpack(image, catalogLimits, dir)
		if err != nil {
			return UnreadableCatalog(name, cannotUnpack(name, err))
		}
		if dir != "" {
			files = files.Sub(dir)
		}
		return ReadCatalog(name, files.FS())
	}
	return CatalogTarget{Name: name, Read: read, inImage: true}
}

func cannotUnpack(name string, err error) finding.Finding {
	return finding.In(name).Errorf("cannot unpack the image: %v", err).WithRemedy("Try again, or rebuild the image.")
}
