package release

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/diff"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Origins override where the config says that versions are. Either may be empty.
type Origins struct{ Registry, Repo string }

// CompareVersions compares two versions, which the project need not have. As with Available, it turns to the config's
// registry only for a version that the project lacks.
func (p *Project) CompareVersions(ctx context.Context, from, to version.Version, origins Origins) (diff.Report, error) {
	both := []version.Version{from, to}
	vendored, err := p.Versions()
	if err != nil {
		return diff.Report{}, err
	}
	hasBoth := slices.Contains(vendored, from) && slices.Contains(vendored, to)
	if origins.Registry == "" && !hasBoth && p.Config.Registry != config.NoRegistry {
		origins.Registry = p.Config.Registry
		p.Progress.Say("The project lacks one of the versions and no --registry is given, so reading " + origins.Registry)
	}

	finder, err := p.sideFinder(ctx, origins.Registry)
	if err != nil {
		return diff.Report{}, err
	}
	return inTempDir(func(scratch string) (diff.Report, error) {
		if err := finder.borrow(ctx, both, origins, scratch); err != nil {
			return diff.Report{}, err
		}
		return finder.compare(ctx, from, to)
	})
}

// sideFinder takes a build as it is published or, if it is not, as it would be generated today.
type sideFinder struct {
	project   *Project
	reader    publish.Reader
	published publish.Catalog
	charts    project.Charts
}

// sideFinder takes a namespace that may be empty, or have no catalog yet.
func (p *Project) sideFinder(ctx context.Context, namespace string) (*sideFinder, error) {
	charts, err := project.OpenCharts(p.Dir, p.Config)
	f := &sideFinder{project: p, charts: charts}
	if err != nil || namespace == "" {
		return f, err
	}

	f.reader = publish.ReaderFor(p.Config, namespace, p.Registry)
	f.published, err = f.reader.Catalog(ctx)
	if errors.Is(err, registry.ErrDenied) {
		err = fmt.Errorf("%w\nCheck the name and your login", err)
	}
	return f, err
}

// borrow fetches into scratch the charts of those builds that are neither published nor vendored.
func (f *sideFinder) borrow(ctx context.Context, builds []version.Version, origins Origins, scratch string) error {
	builds = slices.DeleteFunc(slices.Clone(builds), f.published.Knows)
	charts, lacking, err := f.project.borrowCharts(ctx, chartLoan{have: f.charts, builds: builds, repo: origins.Repo, host: origins.Registry, scratch: scratch})
	if err != nil {
		return err
	}
	for _, v := range builds {
		if lacking[v] != nil {
			return fmt.Errorf("%s is neither vendored nor published, and cannot be fetched: %w", v, lacking[v])
		}
	}
	f.charts = charts
	return nil
}

func (f *sideFinder) compare(ctx context.Context, from, to version.Version) (diff.Report, error) {
	sides, err := stage.Map(ctx, 2, []version.Version{from, to}, f.side)
	if err != nil {
		return diff.Report{}, err
	}
	return diff.Compare(sides[0], sides[1]), nil
}

func (f *sideFinder) side(ctx context.Context, v version.Version) (diff.Side, error) {
	find := f.generate
	if f.published.Knows(v) {
		find = f.pull
	}
	side, err := find(ctx, v)
	if err != nil {
		return diff.Side{}, fmt.Errorf("%s %s: %w", f.project.Config.Chart.Name, v, err)
	}
	return side, nil
}

func (f *sideFinder) generate(ctx context.Context, v version.Version) (diff.Side, error) {
	s, err := f.charts.Generate(ctx, v)
	if err != nil {
		return diff.Side{}, err
	}
	return diff.Side{Input: s.Input, Bundle: s.Bundle}, nil
}

func (f *sideFinder) pull(ctx context.Context, v version.Version) (diff.Side, error) {
	operatorImage, bundleImage := f.reader.KnownImages(f.published.State, v)
	pulled, err := stage.Map(ctx, 2, []string{bundleImage.Reference, operatorImage.Reference}, f.reader.Pull)
	if err != nil {
		return diff.Side{}, err
	}

	cfg := f.project.Config
	return stage.Await(ctx, func() (diff.Side, error) {
		return diff.Published(cfg, v, pulled[0].Files, operator.Chart(pulled[1].Files, cfg))
	})
}
