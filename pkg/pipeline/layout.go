package pipeline

import (
	"context"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/image"
)

const layoutDir = "dist"

// toLayout builds everything as if for the config's registry, and writes it to dist/.
func (r *run) toLayout(ctx context.Context) error {
	cfg := r.Config
	return r.withPacking(ctx, cfg.Registry, func() error {
		if err := r.local(ctx); err != nil {
			return err
		}
		p, err := r.newPlan(ctx, r.built(), &published{entries: catalog.Entries{}})
		if err != nil {
			return err
		}
		if r.summary.Layout = r.shown(layoutDir); r.options.DryRun {
			r.report(p, "")
			return nil
		}
		artifact, err := r.packCatalog(ctx, p)
		if err != nil {
			return err
		}
		digest, err := artifact.Digest()
		if err != nil {
			return err
		}
		var all []image.Tagged
		for _, b := range r.built() {
			all = append(all,
				image.Tagged{Reference: cfg.OperatorRepository(cfg.Registry) + ":" + b.Version.Tag(), Artifact: b.operator},
				image.Tagged{Reference: cfg.BundleRepository(cfg.Registry) + ":" + b.Version.Tag(), Artifact: b.bundle})
		}
		if err := image.WriteLayout(r.onDisk(layoutDir), append(all, image.Tagged{Reference: r.latest(), Artifact: artifact})); err != nil {
			return err
		}
		r.report(p, digest.String())
		return nil
	})
}
