package release

import (
	"context"

	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/registry"
)

// toLayout builds everything as if for the config's registry, and writes it to the project's OCI layout.
func (p *Project) toLayout(ctx context.Context, wanted request) (result, error) {
	return inTempDir(func(scratch string) (result, error) {
		to := destination{names: registry.RepositoriesIn(p.Config.Registry, p.Config), mayPush: func() error { return nil }, scratch: scratch}
		planned, err := p.plan(ctx, wanted, to)
		if err != nil {
			return planned.result(delivery{}), err
		}

		delivered := delivery{layout: wanted.Tree.Shown(project.LayoutDir)}
		delivered.digest, err = p.writeLayout(ctx, planned)
		delivered.done = err == nil
		return planned.result(delivered), err
	})
}

func (p *Project) writeLayout(ctx context.Context, pl plan) (digest string, err error) {
	catalogImage, digest, err := p.packCatalog(ctx, pl)
	if err != nil || pl.target.DryRun {
		return "", err
	}
	return digest, publish.WriteLayout(ctx, pl.Tree.OnDisk(project.LayoutDir), pl.to.names, pl.added(), catalogImage)
}
