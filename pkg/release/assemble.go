package release

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/release/pack"
	"github.com/agones-operator/agones-olm/pkg/release/plan"
	"github.com/agones-operator/agones-olm/pkg/release/prepare"
	"github.com/agones-operator/agones-olm/pkg/release/published"
	"github.com/agones-operator/agones-olm/pkg/release/repos"
	"github.com/agones-operator/agones-olm/pkg/release/stage"
	"github.com/agones-operator/agones-olm/pkg/release/verify"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// order is what a command that makes images was asked for.
type order struct {
	prepare.Workspace
	gate    verify.Gate
	options Options
	// versions are those to publish or revisit, and reasons says why the rebuilds among them are made.
	versions []version.Version
	reasons  map[version.Version]string
}

func orderAll(space prepare.Workspace, gate verify.Gate, options Options) order {
	return order{Workspace: space, gate: gate, options: options, versions: space.Charts.Versions()}
}

// destination is where the images are to go, as far as it matters before anything is sent.
type destination struct {
	names  repos.Set
	before published.Snapshot
	packer pack.Packer
}

// assembly is all that can be done before anything is sent.
type assembly struct {
	plan.Plan
	folders folders
}

// assemble takes each version through the stages that write no image, and plans the catalog.
func (p *Project) assemble(ctx context.Context, o order, to destination, summary *Summary) (assembly, error) {
	before := to.before.Catalog
	summary.noteUnused(o.Charts, before)
	if len(o.Charts.Versions()) == 0 && len(before.Entries) == 0 {
		return assembly{}, p.nothingVendored()
	}

	admitter := verify.Admitter{Config: p.Config, Gate: o.gate, Before: to.before}
	neighbours, stop := stage.Ahead(ctx, func(ctx context.Context) (map[version.Version]*bundle.Summary, error) {
		return admitter.Neighbours(ctx, before.Expected(o.versions))
	})
	defer stop()

	found, err := p.prepareAll(ctx, o, to, summary)
	if err != nil {
		return assembly{}, err
	}
	bundles := summary.Report

	inTree, err := finishTree(o.Tree, found.folders, summary)
	if err != nil {
		if stage.IsFatal(err) || o.options.Registry == "" {
			return assembly{}, err
		}
		// The registry may hold what this folder lacks, and its catalog gets its own checks.
		summary.failStage("generate", err)
	}
	if err := checkDrift(o.Tree, summary); err != nil {
		return assembly{}, err
	}

	admitter.Pulled, _ = neighbours() // only a head start: the admitter meets any failure again, if it matters
	added, err := p.admit(ctx, o, admitter, found, summary)
	if err != nil {
		return assembly{}, err
	}
	kept, err := to.before.Reader.Reform(ctx, before.Entries, p.Config)
	if err != nil {
		return assembly{}, err
	}
	planned, err := plan.New(plan.Input{
		Config:      p.Config,
		Before:      before,
		Kept:        kept,
		Added:       added,
		Today:       found.today,
		Base:        o.options.CatalogBase,
		Platforms:   o.options.platforms().List,
		DefaultBase: pack.DefaultBase(),
		Reasons:     o.reasons,
		SignedBy:    o.options.signedBy(),
	})
	if err != nil {
		return assembly{}, err
	}
	for _, name := range planned.Revived {
		summary.note("%s is no longer deprecated, because the config does not list it.", name)
	}

	var changed []catalogToCheck
	if !planned.Current {
		changed = append(changed, catalogToCheck{name: to.names.Latest(), content: planned.ToCheck})
	}
	if inTree.Changed {
		changed = append(changed, catalogToCheck{name: o.Tree.Shown(o.Tree.Catalog()), content: inTree.YAML, bundles: bundles})
	}
	return assembly{Plan: planned, folders: found.folders}, checkCatalogs(o.gate, changed, summary)
}

// admit returns the builds whose edges are sound, and that need not wait for a missing minor.
func (p *Project) admit(ctx context.Context, o order, admitter verify.Admitter, found prepared, summary *Summary) ([]pack.Build, error) {
	before := admitter.Before
	ends := map[version.Version]*bundle.Summary{}
	for v, candidate := range found.candidates {
		ends[v] = candidate.End
	}
	admission, err := admitter.Admit(ctx, ends)
	if err != nil {
		return nil, err
	}

	summary.Waiting = append(summary.Waiting, admission.Waiting...)
	for _, v := range before.Catalog.Record.History().Withdrawn {
		if slices.ContainsFunc(admission.Waiting, func(w graph.Waiting) bool { return w.Missing == v.Line() }) {
			summary.note("%s is withdrawn. \"agones-olm rebuild --versions %s\" publishes a build to take its place.", v, v.Upstream())
		}
	}
	summary.addReports(admission.Report)
	for _, refused := range admission.Refused {
		p.leaveOut(o, before.Catalog, refused.Version, lint.Report{}, refused.Err, summary)
	}

	var added []pack.Build
	for _, v := range admission.Admitted {
		added = append(added, found.candidates[v].Build)
	}
	return added, nil
}

type catalogToCheck struct {
	name    string
	content []byte
	// bundles is the report about the bundles that the catalog must agree with.
	bundles lint.Report
}

// checkCatalogs takes one at a time, because a long catalog in opm's model is the most memory that a run needs.
func checkCatalogs(gate verify.Gate, catalogs []catalogToCheck, summary *Summary) error {
	var errs []error
	for _, c := range catalogs {
		report, err := gate.Catalog(c.name, c.content, c.bundles)
		summary.addReports(report)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", c.name, err))
		}
	}
	return errors.Join(errs...)
}
