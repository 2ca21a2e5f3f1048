package release

import (
	"context"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/project"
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
