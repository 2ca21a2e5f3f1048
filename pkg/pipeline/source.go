package pipeline

import (
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
	"github.com/agones-operator/agones-olm/pkg/upstream"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Source is everything that one build is generated from, and the bundle that it gives.
type Source struct {
	bundle.Input
	// Chart is the adapted chart.
	Chart  fileset.Set
	Bundle *bundle.Bundle
}

// Versions returns the builds that the project's vendored charts and config give, oldest first.
// Those too old to bundle are among them.
func (p *Project) Versions() ([]version.Version, error) {
	store, err := upstream.OpenStore(p.Dir, p.Config.Chart)
	if err != nil {
		return nil, err
	}
	return p.builds(store), nil
}

// Source generates one build in memory. Its bundle names the operator by tag, in the config's registry.
func (p *Project) Source(v version.Version) (*Source, error) {
	store, err := upstream.OpenStore(p.Dir, p.Config.Chart)
	if err != nil {
		return nil, err
	}
	source, err := p.generate(store, v)
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", p.Config.Chart.Name, v, err)
	}
	return source, nil
}

func (p *Project) builds(store *upstream.Store) []version.Version {
	var builds []version.Version
	for _, locked := range store.Locked {
		builds = append(builds, locked.Version)
	}
	for _, rebuild := range p.Config.Catalog.Rebuilds {
		if _, vendored := store.Find(rebuild); vendored {
			builds = append(builds, rebuild)
		}
	}
	return version.Sorted(builds)
}

func (p *Project) generate(store *upstream.Store, v version.Version) (*Source, error) {
	cfg := p.Config
	locked, found := store.Find(v)
	if !found {
		return nil, fmt.Errorf("it is not vendored: run \"agones-olm vendor --versions %s\"", v.Upstream())
	}
	files, err := store.Files(locked)
	if err != nil {
		return nil, err
	}
	if chart.Obsolete(files, cfg) {
		return nil, chart.ErrObsolete
	}
	s := &Source{Input: bundle.Input{
		Config: cfg, Version: v, Date: locked.Date, OperatorImage: cfg.OperatorRepository(cfg.Registry) + ":" + v.Tag(),
	}}
	adapted, err := chart.Adapt(files, v, cfg)
	if err != nil {
		return nil, err
	}
	if s.CRDs, err = chart.CRDs(files, cfg); err != nil {
		return nil, err
	}
	return s.withChart(adapted)
}

// withChart returns the source with another adapted chart, and the bundle that goes with that one.
func (s Source) withChart(adapted fileset.Set) (_ *Source, err error) {
	s.Chart = adapted
	if s.Analysis, err = chart.Analyze(adapted, s.Version, s.Config); err != nil {
		return nil, err
	}
	return s.withOperator(s.OperatorImage)
}

// withOperator returns the source with a bundle that runs another operator image.
func (s Source) withOperator(image string) (_ *Source, err error) {
	s.OperatorImage = image
	s.Bundle, err = bundle.New(s.Input)
	return &s, err
}
