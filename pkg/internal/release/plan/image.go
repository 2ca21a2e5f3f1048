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
	recorded, err := p.Record.JSON()
	if err != nil {
		return nil, err
	}
	files := fileset.Set{published.CatalogFile(cfg.Package): p.YAML, record.File: recorded}
	return layers.Catalog(bases, files, pack.About(cfg, "catalog", p.Head(), date))
}
