package release

import (
	"context"

	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/release/publish"
	"github.com/agones-operator/agones-olm/pkg/release/repos"
	"github.com/agones-operator/agones-olm/pkg/release/worktree"
)

// toLayout builds everything as if for the config's registry, and writes it to the project's OCI layout.
func (p *Project) toLayout(ctx context.Context, o order, summary *Summary) error {
	names := repos.In(p.Config.Registry, p.Config)

	return withLayers(func(layers oci.Packer) error {
		to := destination{names: names, packer: p.packer(ctx, o.options, names, layers, func() error { return nil })}
		assembled, err := p.assemble(ctx, o, to, summary)
		if err != nil {
			return err
		}

		summary.Layout = o.Tree.Shown(worktree.LayoutDir)
		if o.options.DryRun {
			p.report(assembled, to, "", summary)
			return nil
		}

		catalogImage, digest, err := p.packCatalog(ctx, o, assembled.Plan, layers)
		if err != nil {
			return err
		}
		if err := publish.Layout(o.Tree.OnDisk(worktree.LayoutDir), names, assembled.Plan, catalogImage); err != nil {
			return err
		}
		p.report(assembled, to, digest, summary)
		return nil
	})
}
