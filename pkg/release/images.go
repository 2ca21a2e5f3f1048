package release

import (
	"context"
	"sync"

	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/release/pack"
	"github.com/agones-operator/agones-olm/pkg/release/plan"
	"github.com/agones-operator/agones-olm/pkg/release/repos"
)

// withLayers calls work with a place for layers, which is gone afterwards.
func withLayers(work func(oci.Packer) error) error {
	return withTempDir("agones-olm-layers-", func(dir string) error { return work(oci.Packer{Dir: dir}) })
}

func (p *Project) bases(options Options) pack.Bases {
	return pack.Bases{
		Client:      p.Registry,
		Progress:    p.Progress,
		Platforms:   options.platforms(),
		CacheDir:    p.CacheDir,
		ToolVersion: p.ToolVersion,
	}
}

// packer calls worthwhile before it finds the operator's base, which can take minutes.
func (p *Project) packer(ctx context.Context, options Options, names repos.Set, layers oci.Packer, worthwhile func() error) pack.Packer {
	if options.DryRun {
		return pack.Names{Repos: names}
	}

	operatorBases := sync.OnceValues(func() ([]oci.Base, error) {
		if err := worthwhile(); err != nil {
			return nil, err
		}
		return p.bases(options).Operator(ctx, p.Config)
	})
	return pack.Images{Repos: names, Layers: layers, OperatorBases: operatorBases}
}

func (p *Project) packCatalog(ctx context.Context, o order, planned plan.Plan, layers oci.Packer) (artifact oci.Artifact, digest string, err error) {
	bases, err := p.bases(o.options).Pull(ctx, planned.Record.Base, planned.Record.Platforms)
	if err != nil {
		return nil, "", err
	}
	artifact, err = planned.Image(p.Config, layers, bases, o.Charts.NewestDate(planned.Entries.Versions()))
	if err != nil {
		return nil, "", err
	}
	hash, err := artifact.Digest()
	return artifact, hash.String(), err
}
