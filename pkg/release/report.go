package release

import (
	"fmt"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/trial"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// result is what the stages of one command have returned. One that was not reached leaves its zero value.
type result struct {
	charts   int
	vendored project.Vendoring
	generated
	// writtenEarlier are the paths that an attempt changed before it lost a race.
	writtenEarlier []string

	// added are the builds that the plan joins to the catalog, whether or not it was carried out.
	added []version.Version

	waiting     []graph.Waiting
	differences []Difference
	images      images
	findings    lint.Report
	tests       []trial.Result

	failures        []Failure
	warnings, notes []string
}

// images is the part of a result that only a plan which was carried out has.
type images struct {
	published []Published
	kept      int
	rebuilt   []Rebuilt
	announce  []Announcement
	changes   []string
	catalog   *CatalogImage
	layout    string
}

// summary makes the report. The error, if there is one, becomes its last failure.
func (r result) summary(command string, dryRun bool, err error) *Summary {
	fetched, refused, remarks := describeVendoring(r.vendored)
	s := &Summary{
		DryRun:         dryRun,
		Charts:         r.charts,
		Vendored:       list(fetched),
		Pending:        list(r.vendored.Pending),
		NotBundled:     list(version.Sorted(r.obsolete)),
		Changed:        list(r.writtenEarlier, r.changed()),
		Published:      list(r.images.published),
		Kept:           r.images.kept,
		Rebuilt:        list(r.images.rebuilt),
		Announce:       list(r.images.announce),
		Waiting:        list(r.waiting),
		Drifted:        []Drift{},
		Differences:    list(r.differences),
		Catalog:        r.images.catalog,
		CatalogChanges: list(r.images.changes),
		Layout:         r.images.layout,
		Tests:          list(r.tests),
		Failed:         list(refused, r.failures),
		Warnings:       list(r.warnings),
		Notes:          list(remarks, r.notes),
		Report:         r.findings,
	}

	for _, folder := range r.folders {
		if folder.Entry != nil {
			s.Bundles++
		}
	}
	for _, difference := range r.differences {
		s.Drifted = append(s.Drifted, Drift{Version: difference.Version, Rebuild: difference.Version.NextRebuild()})
	}
	for _, v := range r.tree.Catalog.Outdated {
		s.Notes = append(s.Notes, fmt.Sprintf("%s keeps its bundle from before, whose operator is older, so the project's catalog leaves it out.", v))
	}
	for _, stale := range r.tree.Unremoved {
		s.Failed = append(s.Failed, failure("generate", stale.Version, stale.Err))
	}
	if err != nil {
		s.Failed = append(s.Failed, Failure{Stage: command, Error: err.Error()})
	}
	return s
}

// list joins slices to one that is never nil, so that scripts never meet a null where they expect a list.
func list[T any](parts ...[]T) []T { return append([]T{}, slices.Concat(parts...)...) }

func describeVendoring(vendored project.Vendoring) (fetched []version.Version, refused []Failure, notes []string) {
	for _, reason := range vendored.Ignored {
		notes = append(notes, "Passed over an entry of "+reason)
	}

	for _, outcome := range vendored.Outcomes {
		switch {
		case outcome.Err != nil:
			refused = append(refused, failure("vendor", outcome.Version, outcome.Err))
		case outcome.Fetched:
			fetched = append(fetched, outcome.Version)
		}
		if outcome.FirstSeenDigest != "" {
			notes = append(notes, fmt.Sprintf("The repository gives no digest for %s, so the one first seen is locked: %s", outcome.Version, outcome.FirstSeenDigest))
		}
	}
	return fetched, refused, notes
}

func placeholderWarnings(cfg *config.Config) []string {
	var warnings []string
	for _, maintainer := range cfg.CSV.Maintainers {
		if text.PlaceholderEmail(maintainer.Email) {
			warnings = append(warnings, fmt.Sprintf(
				"The maintainer %s is a placeholder, and a published bundle keeps it for good. Set csv.maintainers in the config.", maintainer.Email))
		}
	}
	return warnings
}
