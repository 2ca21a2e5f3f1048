package release

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/trial"
	"github.com/agones-operator/agones-olm/pkg/validate"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// request is what a command that makes images was asked for.
type request struct {
	project.Workspace
	// versions are those to publish or revisit.
	versions  []version.Version
	validator validate.Validator
	source    ChartOptions
	images    ImageOptions
	target    Target
	// tester is nil in a run that does not test.
	tester *tester

	// logged are the builds that an earlier attempt of this run has published.
	logged []version.Version

	// Only "rebuild" has these: why the versions are built, and the published builds with an older runtime than theirs.
	reason      string
	oldRuntimes []version.Version
}

// newRequest leaves the versions to the caller.
func (p *Project) newRequest(space project.Workspace, options Options) (request, error) {
	validator, err := p.validator(options.RuleOptions)
	wanted := request{Workspace: space, validator: validator, source: options.ChartOptions, images: options.ImageOptions, target: options.Target}
	if options.Test {
		wanted.tester = p.tester(options.TestOptions)
	}
	return wanted, err
}

// asksFor reports whether v is to be published. A chart may be vendored only to be looked at, so that is not enough.
func (r request) asksFor(v version.Version) bool {
	cfg := r.Charts.Config
	switch {
	case r.target.Registry == "" || r.reason != "" || slices.Contains(cfg.Catalog.Rebuilds, v):
		return true
	case !r.source.Versions.IsZero():
		return r.source.Versions.Contains(v.Upstream())
	}
	return cfg.Chart.Versions.Contains(v.Upstream())
}

// toBuild returns the versions that are asked for, and that neither are published nor have a rebuild which is.
func (r request) toBuild(before catalog.State) []version.Version {
	known := before.Known()
	return slices.DeleteFunc(slices.Clone(r.versions), func(v version.Version) bool {
		return before.Knows(v) || v.SupersededBy(known) || !r.asksFor(v)
	})
}

// destination is where the images are to go, as far as it matters before anything is sent.
type destination struct {
	names  registry.Repositories
	before publish.Snapshot
	// mayPush is asked before the operator's base is found, which can take minutes.
	mayPush func() error
	// scratch is a folder for layers and borrowed charts.
	scratch string
}

func (d destination) layers() oci.Packer { return oci.Packer{Dir: d.scratch} }

// plan is all that can be done before anything is sent. A stage that was not reached has its zero value.
type plan struct {
	request
	to destination

	revisited []stage.Result[project.Revisited]
	built     built
	generated generated
	// treeErr is a failure of the project's own catalog, which need not stop the registry's.
	treeErr         error
	selection       validate.Selection
	tests           []trial.Result
	next            catalog.Plan
	catalogFindings lint.Report
}

// plan takes each version through the stages that send nothing. When it fails, it still returns what it got to.
func (p *Project) plan(ctx context.Context, wanted request, to destination) (plan, error) {
	pl := plan{request: wanted, to: to}
	before := to.before.Catalog.State
	if len(wanted.versions) == 0 && len(before.Entries) == 0 {
		return pl, p.nothingVendored()
	}

	edges := p.edgeChecker(wanted.validator, to.before.Reader, before)
	neighbours, stop := stage.Ahead(ctx, func(ctx context.Context) (map[version.Version]*bundle.Summary, error) {
		return edges.Prefetch(ctx, before.Expected(wanted.toBuild(before)))
	})
	defer stop()

	var err error
	pl.revisited, err = p.revisit(ctx, wanted, before)
	if err != nil {
		return pl, err
	}
	pl.built, err = p.build(ctx, wanted, to)
	if err != nil {
		return pl, err
	}

	pl.generated, err = finishTree(wanted.Tree, pl.folders())
	// A registry may hold what this folder lacks, and its catalog gets its own checks.
	endsRun := stage.IsFatal(err) || wanted.target.Registry == ""
	if err != nil && endsRun {
		return pl, err
	}
	pl.treeErr = err
	if err := pl.generated.checkDrift(wanted.Tree); err != nil {
		return pl, err
	}

	checker := edges
	checker.Pulled, _ = neighbours() // only a head start: Select meets any failure again, if it matters
	if err := pl.selectBuilds(ctx, checker); err != nil {
		return pl, err
	}
	pl.catalogFindings, err = pl.checkCatalogs()
	return pl, err
}

// selectBuilds finds the next catalog. It drops one build that fails a test at a time, since without it there are other edges.
func (pl *plan) selectBuilds(ctx context.Context, checker validate.EdgeChecker) (err error) {
	candidates := pl.built.candidates(pl.oldRuntimes)
	var failed []validate.Rejected
	for {
		pl.selection, err = checker.Select(ctx, candidates)
		if err != nil {
			return err
		}
		pl.selection.Rejected = append(pl.selection.Rejected, failed...)
		pl.next, err = pl.nextCatalog(ctx)
		if err != nil || pl.tester == nil {
			return err
		}

		culprit, err := pl.test(ctx)
		if culprit == nil {
			return err
		}
		failed = append(failed, *culprit)
		delete(candidates.Summaries, culprit.Version)
	}
}

func (p *Project) edgeChecker(validator validate.Validator, reader publish.Reader, published catalog.State) validate.EdgeChecker {
	return validate.EdgeChecker{
		Config:    p.Config,
		Validator: validator,
		Published: published,
		Pull: func(ctx context.Context, v version.Version) (*bundle.Summary, error) {
			return reader.Summary(ctx, p.Config, v, published.Entries[v])
		},
	}
}

// revisit keeps the folders of the versions that are not built up to date, and finds how they would come out today.
func (p *Project) revisit(ctx context.Context, wanted request, before catalog.State) ([]stage.Result[project.Revisited], error) {
	revisitor := project.Revisitor{
		Workspace:    wanted.Workspace,
		Fingerprints: p.fingerprinter(wanted.Charts, wanted.images.PinOperands),
		Published:    before.Record.Builds,
		OnDisk:       wanted.Tree.Entries(),
	}
	toBuild := wanted.toBuild(before)
	others := slices.DeleteFunc(slices.Clone(wanted.versions), func(v version.Version) bool { return slices.Contains(toBuild, v) })
	return stage.Run(ctx, stage.Computing("generate", p.Progress), others, revisitor.Revisit)
}

func (p *Project) fingerprinter(charts project.Charts, pinned bool) project.Fingerprinter {
	return project.Fingerprinter{Charts: charts, Tool: p.ToolBuild(), Pinned: pinned}
}

// folders returns what became of the folder of each version that was asked for.
func (pl plan) folders() []stage.Result[project.Folder] {
	var folders []stage.Result[project.Folder]
	for _, each := range pl.revisited {
		folders = append(folders, stage.Result[project.Folder]{Version: each.Version, Value: each.Value.Folder, Err: each.Err})
	}
	for _, each := range pl.built.requested {
		folders = append(folders, stage.Result[project.Folder]{Version: each.Version, Value: each.Value.Folder, Err: each.Err})
	}
	return folders
}

// added returns the builds that join the catalog, oldest first.
func (pl plan) added() []publish.Build {
	all := pl.built.builds()
	var added []publish.Build
	for _, v := range pl.selection.Accepted {
		build := all[v]
		build.Fingerprints.Tested = pl.next.Record.Builds[v].Tested
		added = append(added, build)
	}
	return added
}

func (pl plan) nextCatalog(ctx context.Context) (catalog.Plan, error) {
	before := pl.to.before.Catalog.State
	kept, err := pl.to.before.Reader.Reform(ctx, before.Entries, pl.Charts.Config)
	if err != nil {
		return catalog.Plan{}, err
	}

	update := catalog.Update{
		Config:      pl.Charts.Config,
		Kept:        kept,
		Channel:     pl.images.Channel,
		Today:       map[version.Version]catalog.Fingerprints{},
		SignedBy:    pl.target.signedBy(),
		Base:        pl.images.CatalogBase,
		Platforms:   pl.images.platforms().List,
		DefaultBase: publish.DefaultBase(),
		Merged:      pl.to.before.Catalog.Forked(),
	}
	for _, each := range pl.revisited {
		if each.Err == nil {
			update.Today[each.Version] = each.Value.Today
		}
	}
	for _, build := range pl.added() {
		build.Reason = pl.reasonFor(build.Version)
		update.Added = append(update.Added, build.Build)
	}
	if len(update.Added) > 0 {
		update.OldRuntimes = pl.oldRuntimes
	}
	return catalog.Next(before, update)
}

// checkCatalogs takes one at a time, because a long catalog in opm's model is the most memory that a run needs.
func (pl plan) checkCatalogs() (lint.Report, error) {
	var reports []lint.Report
	var errs []error
	check := func(name string, content []byte, bundles lint.Report) {
		report, err := pl.validator.Catalog(name, content, bundles)
		reports = append(reports, report)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", name, err))
		}
	}

	if !pl.isCurrent() {
		check(pl.to.names.Latest(), pl.next.ToCheck, lint.Report{})
	}
	if inTree := pl.generated.tree.Catalog; inTree.Changed {
		check(pl.Tree.Shown(pl.Tree.Catalog()), inTree.YAML, pl.bundleFindings(pl.built.requested))
	}
	return lint.Merge(reports...), errors.Join(errs...)
}

// isCurrent reports whether "latest" is the planned catalog already.
func (pl plan) isCurrent() bool { return pl.next.Unchanged && pl.to.before.Catalog.IsServed() }
