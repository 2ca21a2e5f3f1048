package release

import (
	"context"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/release/published"
	"github.com/agones-operator/agones-olm/pkg/release/repos"
	"github.com/agones-operator/agones-olm/pkg/release/source"
	"github.com/agones-operator/agones-olm/pkg/release/worktree"
	"github.com/agones-operator/agones-olm/pkg/version"
)

func (p *Project) vendor(ctx context.Context, charts source.Charts, options Options, summary *Summary) error {
	repo, err := source.Origin{Repo: options.Repo, ProjectDir: p.Dir, Transport: p.Transport}.Repository(p.Config)
	if err != nil {
		return err
	}
	versions := options.Versions
	if versions.IsZero() {
		versions = p.Config.Chart.Versions
	}

	p.Progress.Say("Reading the chart repository " + repo.String())
	result, err := charts.Vendor(ctx, repo, versions)

	summary.Charts = len(charts.Store.Locked)
	summary.Pending = append(summary.Pending, result.Pending...)
	for _, reason := range result.Ignored {
		summary.note("Passed over an entry of %s", reason)
	}
	for _, outcome := range result.Outcomes {
		switch {
		case outcome.Err != nil && ctx.Err() == nil:
			summary.fail("vendor", outcome.Version, outcome.Err)
		case outcome.Fetched:
			summary.Vendored = append(summary.Vendored, outcome.Version)
		}
		if outcome.FirstSeenDigest != "" {
			summary.note("The repository gives no digest for %s, so the one first seen is locked: %s", outcome.Version, outcome.FirstSeenDigest)
		}
	}
	if err != nil || p.Config.CRDs.HoldFrom == nil {
		return err
	}

	return withTempDir("agones-olm-lineage-", func(scratch string) error {
		lineage := source.Lineage{Charts: charts, Repo: repo, Listed: result.Listed, Scratch: scratch, Published: p.publishedCRDs(options.Registry)}
		return lineage.Record(ctx)
	})
}

// publishedCRDs is only a short cut, so it takes any failure for a version that is not published.
func (p *Project) publishedCRDs(host string) func(context.Context, version.Version) ([]crd.CRD, bool) {
	return func(ctx context.Context, v version.Version) ([]crd.CRD, bool) {
		if host == "" {
			return nil, false
		}
		reader := published.Reader{Client: p.Registry, Repos: repos.In(host, p.Config), Package: p.Config.Package}
		pulled, err := reader.Pull(ctx, reader.Repos.BundleTag(v))
		if err != nil {
			return nil, false
		}
		found, err := bundle.Read(pulled.Files)
		if err != nil {
			return nil, false
		}
		return found.CRDs, true
	}
}

// copyCharts gives a dry run a place to vendor to.
func (p *Project) copyCharts(dir string) (source.Charts, error) {
	original := p.Paths()
	files, err := fileset.ReadDir(original.OnDisk(original.Charts()))
	if err != nil {
		return source.Charts{}, err
	}

	scratch := worktree.Paths{Dir: dir, Config: p.Config}
	if err := files.WriteDir(scratch.OnDisk(scratch.Charts())); err != nil {
		return source.Charts{}, err
	}
	return source.Open(dir, p.Config)
}
