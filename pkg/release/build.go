package release

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/validate"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// built is what became of the versions that were not published.
type built struct {
	// requested are the versions that the run was asked for.
	requested []stage.Result[publish.Result]
	// rebuilds were added by the run, as forward.go explains, and added says why.
	rebuilds []stage.Result[publish.Result]
	added    map[version.Version]addedRebuild
	// charts has the project's charts, and those that were borrowed.
	charts project.Charts
}

// build makes the unpublished versions that were asked for, and adds the rebuilds that those call for.
func (p *Project) build(ctx context.Context, wanted request, to destination) (built, error) {
	b := built{added: map[version.Version]addedRebuild{}}
	before := to.before.Catalog.State

	var err error
	b.requested, b.charts, err = p.buildEach(ctx, wanted, to, wanted.toBuild(before))
	if err != nil {
		return built{}, err
	}

	// A rebuild's own tag may turn out to be taken, so this goes on until none is called for.
	for {
		needed := b.neededRebuilds(wanted, before)
		if len(needed) == 0 {
			return b, nil
		}
		maps.Copy(b.added, needed)

		versions := version.Sorted(slices.Collect(maps.Keys(needed)))
		var results []stage.Result[publish.Result]
		results, b.charts, err = p.buildEach(ctx, wanted.forRebuilds(b.charts, before, versions), to, versions)
		if err != nil {
			return built{}, err
		}
		b.rebuilds = append(b.rebuilds, results...)
	}
}

// buildEach also returns the charts that it used, because it borrows those that the project lacks.
func (p *Project) buildEach(ctx context.Context, wanted request, to destination, versions []version.Version) ([]stage.Result[publish.Result], project.Charts, error) {
	charts, lacking, err := p.borrowCharts(ctx, wanted.loan(versions, filepath.Join(to.scratch, "project")))
	if err != nil {
		return nil, project.Charts{}, err
	}

	wanted.Charts = charts
	builder := p.builder(ctx, wanted, to)
	results, err := stage.Run(ctx, stage.Computing(wanted.stageNames(), p.Progress), versions, func(ctx context.Context, v version.Version) (publish.Result, error) {
		if err := lacking[v]; err != nil {
			return publish.Result{}, stage.In("vendor", err)
		}
		return builder.Build(ctx, v)
	})
	return results, charts, err
}

func (p *Project) builder(ctx context.Context, wanted request, to destination) publish.Builder {
	find := func(dryRun bool) func() ([]oci.Base, error) {
		return sync.OnceValues(func() ([]oci.Base, error) {
			if err := to.mayPush(); err != nil {
				return nil, err
			}
			return p.bases(wanted.images, dryRun).Operator(ctx, p.Config)
		})
	}
	compiled, planned := find(false), find(true)
	operatorBases := func(exact bool) ([]oci.Base, error) {
		if wanted.target.DryRun && !exact && wanted.tester == nil {
			return planned()
		}
		return compiled()
	}

	builder := publish.Builder{
		Workspace:    wanted.Workspace,
		Fingerprints: p.fingerprinter(wanted.Charts, wanted.images.PinOperands),
		Validator:    wanted.validator,
		Packer:       publish.Packer{Repos: to.names, Layers: to.layers(), OperatorBases: operatorBases},
		Leftovers:    to.before.Leftovers(p.Config),
	}
	if wanted.images.PinOperands {
		builder.Pins = project.NewPins(p.Registry)
	}
	return builder
}

func (p *Project) bases(options ImageOptions, dryRun bool) publish.Bases {
	return publish.Bases{
		Client:      p.Registry,
		Progress:    p.Progress,
		Platforms:   options.platforms(),
		CacheDir:    p.CacheDir,
		ToolVersion: p.ToolVersion,
		DryRun:      dryRun,
	}
}

// stageNames says what happens to a version that is not published.
func (r request) stageNames() string {
	names := []string{"generate"}
	if r.validator.Checker != nil {
		names = append(names, "validate")
	}
	if !r.target.DryRun {
		names = append(names, "build")
	}
	return strings.Join(names, ", ")
}

// builds returns those that succeeded.
func (b built) builds() map[version.Version]publish.Build {
	builds := map[version.Version]publish.Build{}
	for _, each := range slices.Concat(b.requested, b.rebuilds) {
		if each.Err == nil {
			builds[each.Version] = each.Value.Build
		}
	}
	return builds
}

func (b built) candidates(oldRuntimes []version.Version) validate.Candidates {
	candidates := validate.Candidates{Summaries: map[version.Version]*bundle.Summary{}, OldRuntimes: oldRuntimes}
	for v, build := range b.builds() {
		candidates.Summaries[v] = build.Summary
		if b.added[v].follows {
			candidates.Followers = append(candidates.Followers, v)
		}
	}
	return candidates
}
