package check

import (
	"errors"
	"fmt"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	fbc "github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/graph"
)

// Graphs returns the upgrade graph of every package in the catalogs among the targets, valid or not.
func Graphs(targets []Target) ([]graph.Package, error) {
	var packages []graph.Package
	for _, t := range targets {
		if t.kind != catalogTarget {
			continue
		}
		loaded := t.loadCatalog()
		if len(loaded.unreadable) > 0 {
			first := loaded.unreadable[0]
			return nil, fmt.Errorf("%s: %s", place{first.File, first.Line}, first.Message)
		}
		for _, p := range loaded.packages {
			packages = append(packages, fbc.Graph(&declcfg.DeclarativeConfig{
				Packages: valuesOf(p.declarations), Channels: valuesOf(p.channels),
				Bundles: valuesOf(p.bundles), Deprecations: valuesOf(p.deprecations),
			})...)
		}
	}
	if len(packages) == 0 {
		return nil, errors.New("there is no catalog with a package there")
	}
	return packages, nil
}

func valuesOf[T any](blobs []blob[T]) []T {
	values := make([]T, len(blobs))
	for i, b := range blobs {
		values[i] = b.value
	}
	return values
}
