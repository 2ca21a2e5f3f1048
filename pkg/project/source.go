// Package project keeps a project's folder: the vendored charts in charts/, and what is generated from them in
// bundles/ and catalog/.
//
// Charts.Vendor fetches a version, Charts.Generate turns it into a Source with its bundle, and a Tree writes that down.
package project

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/chartrepo"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Source is everything that one build is generated from, and the bundle that it gives.
type Source struct {
	bundle.Input
	// Chart is the adapted chart.
	Chart  fileset.Set
	Bundle *bundle.Bundle
}

// Charts is a project's vendored charts, with the config that says what to make of them.
type Charts struct {
	Dir    string
	Config *config.Config
	Store  *chartrepo.Store
	ledger ledger
}

// OpenCharts reads the lock file of the project in dir.
func OpenCharts(dir string, cfg *config.Config) (Charts, error) {
	store, err := chartrepo.OpenStore(dir, cfg.Chart)
	if err != nil {
		return Charts{}, err
	}
	held, err := readLedger(filepath.Join(dir, "charts", cfg.Chart.Name, "held.yaml"))
	return Charts{Dir: dir, Config: cfg, Store: store, ledger: held}, err
}

// CopyTo copies the charts to another project folder, where more can be vendored without changing this one.
func (c Charts) CopyTo(dir string) (Charts, error) {
	original, scratch := Paths{Dir: c.Dir, Config: c.Config}, Paths{Dir: dir, Config: c.Config}
	files, err := fileset.ReadDir(original.OnDisk(original.Charts()))
	if err != nil {
		return Charts{}, err
	}
	if err := files.WriteDir(scratch.OnDisk(scratch.Charts())); err != nil {
		return Charts{}, err
	}
	return OpenCharts(dir, c.Config)
}

// Versions returns a version for each chart, and for each of the config's rebuilds that has its chart, oldest first.
func (c Charts) Versions() []version.Version {
	var versions []version.Version
	for _, locked := range c.Store.Locked {
		versions = append(versions, locked.Version)
	}
	for _, rebuild := range c.Config.Catalog.Rebuilds {
		if c.Has(rebuild) {
			versions = append(versions, rebuild)
		}
	}
	return version.Sorted(versions)
}

// Has reports whether the chart of v is vendored.
func (c Charts) Has(v version.Version) bool {
	_, vendored := c.Store.Find(v)
	return vendored
}

// NewestDate returns when upstream published the latest of these versions' charts. It stands in for a clock.
func (c Charts) NewestDate(versions []version.Version) time.Time {
	newest := time.Unix(0, 0)
	for _, v := range versions {
		locked, vendored := c.Store.Find(v)
		if vendored && locked.Date.After(newest) {
			newest = locked.Date
		}
	}
	return newest
}

// Generate makes one version. Its bundle names the operator by tag, in the config's registry.
// A chart too old for today's Kubernetes gives chart.ErrObsolete.
func (c Charts) Generate(ctx context.Context, v version.Version) (*Source, error) {
	return stage.Await(ctx, func() (*Source, error) { return c.generate(v) })
}

func (c Charts) generate(v version.Version) (*Source, error) {
	locked, vendored := c.Store.Find(v)
	if !vendored {
		return nil, fmt.Errorf("it is not vendored: run \"agones-olm vendor --versions %s\"", v.Upstream())
	}
	files, err := c.Store.Files(locked)
	if err != nil {
		return nil, err
	}
	if chart.Obsolete(files, c.Config) {
		return nil, chart.ErrObsolete
	}

	adapted, crds, err := chart.Split(files, v, c.Config)
	if err != nil {
		return nil, err
	}
	crds, err = c.hold(v, crds)
	if err != nil {
		return nil, err
	}

	return analyze(adapted, bundle.Input{
		Config:        c.Config,
		Version:       v,
		Date:          locked.Date,
		CRDs:          crds,
		OperatorImage: registry.RepositoriesIn(c.Config.Registry, c.Config).OperatorTag(v),
	})
}

// hold applies the config's holds, and those that vendor has found.
func (c Charts) hold(v version.Version, crds []crd.CRD) ([]crd.CRD, error) {
	found, err := c.FoundHolds(v)
	if err != nil {
		return nil, err
	}
	return withHolds(crds, append(configuredHolds(c.Config, v), found...))
}

// analyze renders the adapted chart, and makes the bundle that grants and lists what it renders.
func analyze(adapted fileset.Set, input bundle.Input) (*Source, error) {
	var err error
	input.Analysis, err = chart.Analyze(adapted, input.Version, input.Config)
	if err != nil {
		return nil, err
	}
	if slices.Contains(input.Analysis.Images(), input.OperatorImage) {
		return nil, fmt.Errorf("the chart runs %s, which is also the operator's name: set repositories.operator in the config to another", input.OperatorImage)
	}
	made, err := bundle.New(input)
	if err != nil {
		return nil, err
	}
	return &Source{Input: input, Chart: adapted, Bundle: made}, nil
}

// withChart returns s with another adapted chart, and the bundle that goes with that one.
func withChart(ctx context.Context, s *Source, adapted fileset.Set) (*Source, error) {
	return stage.Await(ctx, func() (*Source, error) { return analyze(adapted, s.Input) })
}

// WithOperator returns s with a bundle that runs another operator image, which is built for the platforms.
func WithOperator(s *Source, operatorImage string, platforms ...oci.Platform) (*Source, error) {
	input := s.Input
	input.OperatorImage = operatorImage
	input.Architectures = nil
	for _, platform := range platforms {
		input.Architectures = append(input.Architectures, path.Base(string(platform)))
	}

	made, err := s.Bundle.Running(input)
	if err != nil {
		return nil, err
	}
	return &Source{Input: input, Chart: s.Chart, Bundle: made}, nil
}
