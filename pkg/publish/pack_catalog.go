package publish

import (
	"time"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/oci"
)

// PackCatalog makes a catalog's image. The date is that of its newest chart, so that the same catalog has the same digest.
func PackCatalog(cfg *config.Config, next catalog.Plan, layers oci.Packer, bases []oci.Base, date time.Time) (oci.Artifact, error) {
	return packCatalog(next, layers, bases, about(cfg, catalog.CatalogKind, next.Head(), date))
}

// RepackCatalog makes a catalog's image on the base of an earlier one.
func RepackCatalog(next catalog.Plan, layers oci.Packer, earlier oci.Artifact) (oci.Artifact, error) {
	bases, described, err := oci.Unpack(earlier)
	if err != nil {
		return nil, err
	}
	described.Version = next.Head().String()
	return packCatalog(next, layers, bases, described)
}

func packCatalog(next catalog.Plan, layers oci.Packer, bases []oci.Base, described oci.About) (oci.Artifact, error) {
	record, err := next.Record.JSON()
	if err != nil {
		return nil, err
	}
	return layers.Catalog(bases, fileset.Set{CatalogFile(next.Graph.Name): next.YAML, catalog.RecordFile: record}, described)
}
