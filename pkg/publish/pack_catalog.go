package publish

import (
	"time"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/oci"
)

// PackCatalog makes a catalog's image. The date is that of its newest chart, so that the same catalog has the same digest.
func PackCatalog(cfg *config.Config, next catalog.Plan, layers oci.Packer, bases []oci.Base, date time.Time) (oci.Artifact, error) {
	return PackWhole(next, layers, bases, about(cfg, catalog.CatalogKind, next.Head(), date))
}

// RepackCatalog makes a catalog's image on the base of an earlier one.
func RepackCatalog(next catalog.Plan, layers oci.Packer, earlier oci.Artifact) (oci.Artifact, error) {
	bases, described, err := oci.Unpack(earlier)
	if err != nil {
		return nil, err
	}
	return PackWhole(next, layers, bases, described.WithVersion(next.Head()))
}

// PackWhole makes the image of a catalog with any packages.
func PackWhole(next catalog.Plan, layers oci.Packer, bases []oci.Base, described oci.About) (oci.Artifact, error) {
	files, err := next.Files(next.Graph.Name)
	if err != nil {
		return nil, err
	}
	if described.Created.IsZero() && len(next.Entries) == 0 {
		described.Created = time.Unix(0, 0)
	}
	return layers.Catalog(bases, files, described)
}
