package load

import (
	"fmt"
	"path"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/agones-operator/agones-olm/pkg/fileset"
)

// ReadPublished reads the bundle of a catalog's entry: from the entry if that embeds its CSV, and otherwise from its image.
// Only its manifests are sure to be there.
func ReadPublished(entry declcfg.Bundle, pull Pull, cache *Cache) (*Bundle, error) {
	files := fileset.Set{}
	for i, object := range entry.Objects {
		files[path.Join(ManifestsDir, fmt.Sprintf("%d.json", i))] = []byte(object)
	}
	if entry.CsvJSON == "" {
		var err error
		files, err = pullBundle(entry.Image, pull)
		if err != nil {
			return nil, err
		}
	}

	b := ReadBundle(Source{Name: entry.Name}, files.FS(), cache)
	if !b.Usable() {
		return nil, fmt.Errorf("its CSV cannot be read: %s", b.Unreadable[0].Message)
	}
	return b, nil
}

func pullBundle(reference string, pull Pull) (fileset.Set, error) {
	image, err := pull(reference)
	if err != nil {
		return nil, err
	}
	files, err := unpack(image, bundleLimits, ManifestsDir, MetadataDir)
	if err != nil {
		return nil, fmt.Errorf("unpacking %s: %w", reference, err)
	}
	return files, nil
}
