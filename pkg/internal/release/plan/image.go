package plan

import (
	"time"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/image"
	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
	"github.com/agones-operator/agones-olm/pkg/internal/release/pack"
	"github.com/agones-operator/agones-olm/pkg/internal/release/published"
	"github.com/agones-operator/agones-olm/pkg/internal/release/record"
)

// Image packs the planned catalog. The date is that of its newest chart, so that the same catalog has the same digest.
func (p Plan) Image(cfg *config.Config, layers image.Packer, bases []image.Base, date time.Time) (image.Artifact, error) {
	return p.pack(layers, bases, pack.About(cfg, "catalog", p.Head(), date))
}

// Repack packs the planned catalog on the base of an earlier one.
func (p Plan) Repack(layers image.Packer, earlier image.Artifact) (image.Artifact, error) {
	bases, about, err := image.Unpack(earlier)
	if err != nil {
		return nil, err
	}
	about.Version = p.Head().String()
	return p.pack(layers, bases, about)
}

func (p Plan) pack(layers image.Packer, bases []image.Base, about image.About) (image.Artifact, error) {
	recorded, err := p.Record.JSON()
	if err != nil {
		return nil, err
	}
	return layers.Catalog(bases, fileset.Set{published.CatalogFile(p.Graph.Name): p.YAML, record.File: recorded}, about)
}
