package release

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/validate"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// result says what a plan and its delivery mean to the user.
func (pl plan) result(d delivery) result {
	failures, excuses := pl.leftOut()
	damage, replaced := pl.damage(d.damaged)
	r := result{
		generated:   pl.generated,
		waiting:     pl.selection.Waiting,
		differences: pl.differences(),
		images:      images{layout: d.layout},
		findings:    pl.findings(),
		tests:       pl.tests,
		failures:    slices.Concat(failures, damage),
		warnings:    pl.unpublishedEdits(),
		added:       pl.selection.Accepted,
		notes:       slices.Concat(unused(pl.Charts, pl.to.before.Catalog.State), excuses, pl.catalogNotes(), replaced),
	}

	if d.done {
		r.images = pl.describeImages(d)
		r.warnings = append(r.warnings, guessedKubernetes(pl.Charts.Config, pl.selection.Accepted)...)
	}
	return r
}

// leftOut has a failure for each version that the run could not handle, or a note where that does no harm.
func (pl plan) leftOut() (failures []Failure, notes []string) {
	before := pl.to.before.Catalog
	var unasked []version.Version
	for _, each := range pl.revisited {
		switch {
		case errors.Is(each.Err, chart.ErrObsolete):
		case errors.Is(each.Err, project.ErrForeign):
			failures = append(failures, failure("generate", each.Version, each.Err))
		case each.Err != nil && before.Knows(each.Version):
			notes = append(notes, fmt.Sprintf("%s stays as it is published, but cannot be generated today: %v", each.Version, each.Err))
		case each.Err != nil:
			notes = append(notes, fmt.Sprintf("%s is not to be published, and cannot be generated: %v", each.Version, each.Err))
		case before.Knows(each.Version):
		case each.Version.SupersededBy(before.Known()):
			notes = append(notes, fmt.Sprintf("%s is left out, and its rebuild takes its place.", each.Version))
		default:
			unasked = append(unasked, each.Version)
		}
	}
	if len(unasked) > 0 {
		notes = append(notes, pl.describeUnasked(unasked))
	}

	var rejected []validate.Rejected
	for _, each := range slices.Concat(pl.built.requested, pl.built.rebuilds) {
		if each.Err != nil && !slices.Contains(pl.generated.obsolete, each.Version) {
			rejected = append(rejected, validate.Rejected{Version: each.Version, Err: each.Err})
		}
	}
	for _, each := range append(rejected, pl.selection.Rejected...) {
		if pl.isExcused(each.Version) {
			notes = append(notes, fmt.Sprintf("%s is left out, and its rebuild takes its place: %v", each.Version, each.Err))
		} else {
			failures = append(failures, failure(cmp.Or(stage.Of(each.Err), "generate"), each.Version, each.Err))
		}
	}

	if pl.treeErr != nil {
		failures = append(failures, Failure{Stage: "generate", Error: pl.treeErr.Error()})
	}
	return failures, notes
}

func (pl plan) describeUnasked(versions []version.Version) string {
	setting := "chart.versions"
	if !pl.source.Versions.IsZero() {
		setting = "--versions"
	}
	if len(versions) == 1 {
		return fmt.Sprintf("%s is outside %s, and is not published.", versions[0], setting)
	}
	return fmt.Sprintf("%s are outside %s, and are not published.", text.Span(versions), setting)
}

// unpublishedEdits warns of files in the project that look as if they were published.
func (pl plan) unpublishedEdits() []string {
	if pl.reason != "" || pl.generated.folders == nil {
		return nil
	}

	var warnings []string
	if pl.Tree.Mode == project.Respect {
		if edited := pl.Tree.Edited(pl.generated.folders); len(edited) > 0 {
			warnings = append(warnings, fmt.Sprintf("What differs in %s is not published, because images are made from the charts and the config. "+
				`Make the change in the config, and run "agones-olm generate".`, someOf(edited)))
		}
	}
	if others := pl.Tree.OtherCatalogFiles(); len(others) > 0 {
		warnings = append(warnings, fmt.Sprintf("What is in %s is not published, because a release publishes only what is generated for %s. "+
			`"agones-olm add" puts other bundles into the catalog.`,
			someOf(others), pl.Charts.Config.Package))
	}
	return warnings
}

func someOf(files []string) string {
	const listed = 3
	if len(files) <= listed {
		return strings.Join(files, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(files[:listed], ", "), len(files)-listed)
}

// isExcused reports whether it does no harm that v cannot be published, because a rebuild takes its place.
func (pl plan) isExcused(v version.Version) bool {
	return pl.isSuperseded(v) || v.SupersededBy(slices.Collect(maps.Keys(pl.built.added)))
}

// isSuperseded reports whether the registry has a later build of the same chart, or the run was asked for one.
func (pl plan) isSuperseded(v version.Version) bool {
	listed := pl.Charts.Config.Catalog.Rebuilds
	if pl.reason != "" {
		listed = pl.versions
	}
	return v.SupersededBy(listed) || v.SupersededBy(slices.Collect(maps.Keys(pl.to.before.Catalog.Entries)))
}

func (pl plan) findings() lint.Report {
	reports := []lint.Report{pl.catalogFindings, pl.selection.Report, pl.bundleFindings(slices.Concat(pl.built.requested, pl.built.rebuilds))}
	for _, each := range pl.selection.Rejected {
		if invalid, found := errors.AsType[validate.Error](each.Err); found && !pl.isExcused(each.Version) {
			reports = append(reports, invalid.Report)
		}
	}
	return lint.Merge(reports...)
}

// bundleFindings leaves out those about a version whose failure is excused.
func (pl plan) bundleFindings(results []stage.Result[publish.Result]) lint.Report {
	var reports []lint.Report
	for _, each := range results {
		if each.Err != nil && pl.isExcused(each.Version) {
			continue
		}
		report := each.Value.Report
		if invalid, found := errors.AsType[validate.Error](each.Err); found {
			report = invalid.Report
		}
		reports = append(reports, report)
	}
	return lint.Merge(reports...)
}

// differences are about the builds that nothing has taken the place of.
func (pl plan) differences() []Difference {
	var found []Difference
	add := func(v version.Version, parts []string) {
		if len(parts) > 0 && !pl.isSuperseded(v) && !v.SupersededBy(pl.selection.Accepted) {
			found = append(found, Difference{Version: v, Parts: parts})
		}
	}

	before := pl.to.before.Catalog
	for _, each := range pl.revisited {
		if each.Err == nil && before.Has(each.Version) {
			add(each.Version, before.Record.Builds[each.Version].Differences(each.Value.Today))
		}
	}
	return found
}

func (pl plan) catalogNotes() []string {
	var notes []string
	reader, before := pl.to.before.Reader, pl.to.before.Catalog
	for _, v := range before.Record.History().Withdrawn {
		if slices.ContainsFunc(pl.selection.Waiting, func(w graph.Waiting) bool { return w.Missing == v.Line() }) {
			notes = append(notes, fmt.Sprintf("%s is withdrawn. \"agones-olm rebuild --versions %s\" publishes a build to take its place.", v, v.Upstream()))
		}
	}
	for _, name := range pl.next.Revived {
		notes = append(notes, name+" is no longer deprecated, because the config does not list it.")
	}

	notes = append(notes, logNotes(reader, before)...)
	for _, other := range reader.Elsewhere(before.Entries) {
		notes = append(notes, fmt.Sprintf("The catalog was copied here, and clusters still pull its earlier bundles from %s.", other))
	}
	return notes
}

func (pl plan) damage(damaged []publish.Damage) (failures []Failure, notes []string) {
	for _, each := range damaged {
		if each.Version.SupersededBy(pl.next.Entries.Versions()) {
			notes = append(notes, fmt.Sprintf("A rebuild has taken the place of %s, which is incomplete: %v", each.Version, each.Err))
		} else {
			failures = append(failures, failure("audit", each.Version, each.Err))
		}
	}
	return failures, notes
}
