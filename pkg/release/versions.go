package release

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/release/adopt"
	"github.com/agones-operator/agones-olm/pkg/release/prepare"
	"github.com/agones-operator/agones-olm/pkg/release/published"
	"github.com/agones-operator/agones-olm/pkg/release/record"
	"github.com/agones-operator/agones-olm/pkg/release/source"
	"github.com/agones-operator/agones-olm/pkg/release/stage"
	"github.com/agones-operator/agones-olm/pkg/release/verify"
	"github.com/agones-operator/agones-olm/pkg/release/worktree"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// prepared is what the versions bring to the plan.
type prepared struct {
	folders folders
	// today holds the fingerprints that the published versions would have now.
	today      map[version.Version]record.Build
	candidates map[version.Version]prepare.Candidate
}

// prepareAll revisits the published versions, makes the others, and adopts what other runs have left.
func (p *Project) prepareAll(ctx context.Context, o order, to destination, summary *Summary) (prepared, error) {
	before := to.before.Catalog
	maker := p.maker(o, to)
	revisitor := prepare.Revisitor{
		Workspace:    o.Workspace,
		Fingerprints: maker.Fingerprints,
		Published:    before.Record.Builds,
		OnDisk:       o.Tree.Entries(),
	}

	var old, fresh []version.Version
	for _, v := range o.versions {
		if before.Knows(v) {
			old = append(old, v)
		} else {
			fresh = append(fresh, v)
		}
	}

	revisited, err := stage.Run(ctx, stage.Computing("generate", p.Progress), old, revisitor.Revisit)
	if err != nil {
		return prepared{}, err
	}
	made, err := stage.Run(ctx, stage.Computing(o.stageNames(), p.Progress), fresh, maker.Make)
	if err != nil {
		return prepared{}, err
	}

	found := prepared{
		folders:    folders{},
		today:      map[version.Version]record.Build{},
		candidates: map[version.Version]prepare.Candidate{},
	}
	p.collectRevisited(revisited, before, found, summary)
	p.collectMade(made, o, before, found, summary)
	summary.addFolders(found.folders)
	summary.NotBundled = version.Sorted(summary.NotBundled)

	return found, adoptStrays(ctx, maker.Adopter, unclaimed(to.before, made), found, summary)
}

func (p *Project) maker(o order, to destination) prepare.Maker {
	var operands source.Operands = source.AsNamed{}
	if o.options.PinOperands {
		operands = source.NewPins(p.Registry)
	}

	return prepare.Maker{
		Workspace:    o.Workspace,
		Fingerprints: record.Fingerprinter{Charts: o.Charts, Tool: p.ToolBuild(), Pinned: o.options.PinOperands},
		Gate:         o.gate,
		Operands:     operands,
		Packer:       to.packer,
		Tagged:       to.before.Tags,
		Adopter: adopt.Adopter{
			Config:    p.Config,
			Reader:    to.before.Reader,
			Gate:      o.gate,
			Platforms: p.bases(o.options).Certain(p.Config),
			Key:       o.options.publicKey(),
		},
	}
}

// stageNames says what happens to a version that is not published.
func (o order) stageNames() string {
	names := []string{"generate"}
	if _, validates := o.gate.(verify.Rules); validates {
		names = append(names, "validate")
	}
	if !o.options.DryRun {
		names = append(names, "build")
	}
	return strings.Join(names, ", ")
}

func (p *Project) collectRevisited(results []stage.Result[prepare.Revisited], before published.Catalog, found prepared, summary *Summary) {
	for _, result := range results {
		v := result.Version
		if errors.Is(result.Err, chart.ErrObsolete) {
			summary.NotBundled = append(summary.NotBundled, v)
			continue
		}
		found.folders[v] = result.Value.Folder

		switch {
		case errors.Is(result.Err, worktree.ErrForeign):
			summary.fail("generate", v, result.Err)
		case result.Err != nil:
			summary.note("%s stays as it is published, but cannot be generated today: %v", v, result.Err)
		default:
			found.today[v] = result.Value.Today
			if before.Has(v) && !p.superseded(v, before) {
				summary.addDifferences(v, before.Record.Builds[v].Differences(result.Value.Today))
			}
		}
	}
}

func (p *Project) collectMade(results []stage.Result[prepare.Made], o order, before published.Catalog, found prepared, summary *Summary) {
	var reports []lint.Report
	for _, result := range results {
		v := result.Version
		if errors.Is(result.Err, chart.ErrObsolete) {
			summary.NotBundled = append(summary.NotBundled, v)
			continue
		}
		found.folders[v] = result.Value.Folder

		if result.Err != nil {
			p.leaveOut(o, before, v, result.Value.Report, result.Err, summary)
			continue
		}
		reports = append(reports, result.Value.Report)
		found.candidates[v] = result.Value.Candidate
	}
	summary.addReports(reports...)
}

// leaveOut reports a version that cannot be published. That fails the run, unless the project has moved on from it.
func (p *Project) leaveOut(o order, before published.Catalog, v version.Version, report lint.Report, err error, summary *Summary) {
	if refusal, refused := errors.AsType[verify.Refusal](err); refused {
		report = refusal.Report
	}

	switch {
	case p.superseded(v, before):
		summary.note("%s is left out, and its rebuild takes its place: %v", v, err)
	case !p.wanted(o, v):
		summary.note("%s is outside chart.versions, and is left out: %v", v, err)
	default:
		summary.addReports(report)
		summary.fail(cmp.Or(stage.Of(err), "generate"), v, err)
	}
}

// wanted reports whether the config or the command line still asks for v. A chart stays vendored when they stop.
func (p *Project) wanted(o order, v version.Version) bool {
	inConfig := p.Config.Chart.Versions.Spans(v.Upstream()) || slices.Contains(p.Config.Catalog.Rebuilds, v)
	inFlag := !o.options.Versions.IsZero() && o.options.Versions.Contains(v.Upstream())
	return inConfig || inFlag
}

// superseded reports whether the config or the registry has a later build of the same chart.
func (p *Project) superseded(v version.Version, before published.Catalog) bool {
	return source.Superseded(v, p.Config.Catalog.Rebuilds) || source.Superseded(v, slices.Collect(maps.Keys(before.Entries)))
}

// unclaimed returns the stray bundles that this run has neither adopted nor found unfit.
func unclaimed(before published.Snapshot, made []stage.Result[prepare.Made]) []version.Version {
	claimed := map[version.Version]bool{}
	for _, result := range made {
		claimed[result.Version] = result.Err == nil || errors.Is(result.Err, adopt.ErrUnfit)
	}
	return slices.DeleteFunc(before.Strays(), func(v version.Version) bool { return claimed[v] })
}

func adoptStrays(ctx context.Context, adopter adopt.Adopter, strays []version.Version, found prepared, summary *Summary) error {
	for _, v := range strays {
		candidate, err := prepare.Stray(ctx, adopter, v)
		switch {
		case errors.Is(err, adopt.ErrUnfit):
			summary.note("%s is left out: %v", v, err)
		case err != nil:
			return err
		default:
			found.candidates[v] = candidate
		}
	}
	return nil
}
