package release

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/release/attest"
	"github.com/agones-operator/agones-olm/pkg/release/plan"
	"github.com/agones-operator/agones-olm/pkg/release/publish"
	"github.com/agones-operator/agones-olm/pkg/release/published"
	"github.com/agones-operator/agones-olm/pkg/release/repos"
	"github.com/agones-operator/agones-olm/pkg/release/source"
	"github.com/agones-operator/agones-olm/pkg/release/worktree"
)

// attempts allows for a run that loses the operator's tag, the bundle's and "latest", one after another.
const attempts = 5

// toRegistry starts again from what is published whenever another release gets there first.
func (p *Project) toRegistry(ctx context.Context, o order, summary *Summary) error {
	summary.warnOfPlaceholders(p.Config)
	start := *summary
	project := *p

	for attempt := 1; ; attempt++ {
		err := withLayers(func(layers oci.Packer) error {
			return project.publishOnce(ctx, o, layers, attempt > 1, summary)
		})
		if !errors.Is(err, publish.ErrRaced) || attempt == attempts {
			return err
		}
		p.Progress.Say(fmt.Sprintf("Starting again, to keep its work: %v", err))

		if o.Tree.Mode == worktree.Write {
			start.Changed = summary.Changed // the next attempt finds those files written
		}
		*summary = start
		project.Registry = project.Registry.Renewed()
	}
}

func (p *Project) publishOnce(ctx context.Context, o order, layers oci.Packer, raced bool, summary *Summary) error {
	names := repos.In(o.options.Registry, p.Config)
	// An idle run never asks for the right to push, so it works with a login that can only read.
	mayPush := sync.OnceValue(func() error { return publish.CheckRights(ctx, p.Registry, names) })

	before, err := p.snapshot(ctx, names, o.options, mayPush)
	if err != nil {
		return err
	}
	if err := mayBuildOn(ctx, before, o.options); err != nil {
		return err
	}
	audit := startAudit(ctx, before, o.versions, o.options.DryRun || raced)
	defer audit.stop()

	to := destination{names: names, before: before, packer: p.packer(ctx, o.options, names, layers, mayPush)}
	assembled, err := p.assemble(ctx, o, to, summary)
	if err != nil {
		return err
	}

	if !assembled.Current {
		if err := mayReplace(ctx, before, o.options, &summary.Warnings); err != nil {
			return err
		}
	}
	if err := audit.finish(ctx, assembled.Plan, summary); err != nil {
		return err
	}

	target := p.target(before.Reader, o.options, o.Charts)
	var digest string
	switch {
	case assembled.Current:
		digest = before.Catalog.Latest
		err = target.CheckPublic(ctx, assembled.Plan, names.Latest())
	case !o.options.DryRun:
		if err := mayPush(); err != nil {
			return err
		}
		digest, err = p.push(ctx, o, target, assembled.Plan, layers, before.Catalog.Latest)
	}
	if err != nil {
		return err
	}

	p.report(assembled, to, digest, summary)
	return nil
}

func (p *Project) target(reader published.Reader, options Options, charts source.Charts) publish.Registry {
	return publish.Registry{
		Reader:        reader,
		Progress:      p.Progress,
		RequirePublic: options.RequirePublic,
		Anonymous:     p.Registry.Anonymous(),
		Signer:        p.signer(options, attest.Built, charts),
	}
}

func (p *Project) push(ctx context.Context, o order, target publish.Registry, planned plan.Plan, layers oci.Packer, latest string) (digest string, err error) {
	catalogImage, digest, err := p.packCatalog(ctx, o, planned, layers)
	if err != nil {
		return "", err
	}
	return digest, target.Push(ctx, planned, catalogImage, latest)
}

// snapshot reads the registry. quay.io denies a repository that does not exist, and creates it for whoever asks to push.
func (p *Project) snapshot(ctx context.Context, names repos.Set, options Options, mayPush func() error) (published.Snapshot, error) {
	reader := published.Reader{Client: p.Registry, Repos: names, Package: p.Config.Package}
	found, err := reader.Snapshot(ctx)

	if errors.Is(err, registry.ErrDenied) && !options.DryRun {
		if err := mayPush(); err != nil {
			return published.Snapshot{}, err
		}
		reader.Client = p.Registry.Renewed()
		found, err = reader.Snapshot(ctx)
	}

	if errors.Is(err, registry.ErrDenied) {
		return published.Snapshot{}, fmt.Errorf("%w\nNothing can be planned without knowing what is published. Check the login, and that the repository exists", err)
	}
	return found, err
}
