package release

import (
	"context"

	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
	"github.com/agones-operator/agones-olm/pkg/internal/release/source"
	"github.com/agones-operator/agones-olm/pkg/internal/release/worktree"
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
	return err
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
