package plan

import (
	"time"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/release/pack"
	"github.com/agones-operator/agones-olm/pkg/release/published"
	"github.com/agones-operator/agones-olm/pkg/release/record"
)

// Image packs the planned catalog. The date is that of its newest chart, so that the same catalog has the same digest.
func (p Plan) Image(cfg *config.Config, layers oci.Packer, bases []oci.Base, date time.Time) (oci.Artifact, error) {
	return p.pack(layers, bases, pack.About(cfg, "catalog", p.Head(), date))
}

// Repack packs the planned catalog on the base of an earlier one.
func (p Plan) Repack(layers oci.Packer, earlier oci.Artifact) (oci.Artifact, error) {
	bases, about, err := oci.Unpack(earlier)
	if err != nil {
		return nil, err
	}
	about.Version = p.Head().String()
	return p.pack(layers, bases, about)
}

func (p Plan) pack(layers oci.Packer, bases []oci.Base, about oci.About) (oci.Artifact, error) {
	recorded, err := p.Record.JSON()
	if err != nil {
		return nil, err
	}
	return layers.Catalog(bases, fileset.Set{published.CatalogFile(p.Graph.Name): p.YAML, record.File: recorded}, about)
}
