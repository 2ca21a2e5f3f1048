package release

import (
	"context"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/diff"
	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Versions returns the builds that the project's vendored charts and config give, oldest first.
func (p *Project) Versions() ([]version.Version, error) {
	charts, err := project.OpenCharts(p.Dir, p.Config)
	if err != nil {
		return nil, err
	}
	return charts.Versions(), nil
}

// Source generates one build in memory.
func (p *Project) Source(ctx context.Context, v version.Version) (*project.Source, error) {
	charts, err := project.OpenCharts(p.Dir, p.Config)
	if err != nil {
		return nil, err
	}
	s, err := charts.Generate(ctx, v)
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", p.Config.Chart.Name, v, err)
	}
	return s, nil
}

// Diff compares two vendored versions, as they would be generated today.
func (p *Project) Diff(ctx context.Context, from, to version.Version) (diff.Report, error) {
	sides, err := stage.Map(ctx, 2, []version.Version{from, to}, func(ctx context.Context, v version.Version) (diff.Side, error) {
		s, err := p.Source(ctx, v)
		if err != nil {
			return diff.Side{}, err
		}
		return diff.Side{Input: s.Input, Bundle: s.Bundle}, nil
	})
	if err != nil {
		return diff.Report{}, err
	}
	return diff.Compare(sides[0], sides[1]), nil
}
