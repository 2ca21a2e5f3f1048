// Package withdraw plans a catalog without some of its builds, or with them back, and says what that means for clusters.
package withdraw

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/release/plan"
	"github.com/agones-operator/agones-olm/pkg/release/published"
	"github.com/agones-operator/agones-olm/pkg/release/record"
	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Request names builds, or a range of versions with all their builds.
type Request struct {
	Builds   []version.Version
	Versions version.Range
	Reason   string
	// Undo puts them back.
	Undo bool
	// Strand accepts that clusters on a withdrawn build find no upgrade in the new catalog.
	Strand bool
}

// Change is the next catalog.
type Change struct {
	plan.Plan
	Withdrawn       []Way
	Restored        catalog.Entries
	Warnings, Notes []string
}

// Empty says that the catalog is as it was asked to be. Then there is no Plan.
func (c Change) Empty() bool { return len(c.Withdrawn)+len(c.Restored) == 0 }

// Plan refuses a change that would make clusters skip a minor or, unless that is accepted, strand them.
func Plan(ctx context.Context, cfg *config.Config, before published.Snapshot, r Request) (Change, error) {
	builds, err := r.choose(before.Catalog)
	if err != nil {
		return Change{}, err
	}

	asAsked := func(v version.Version) bool { return before.Catalog.Has(v) == r.Undo }
	todo := slices.DeleteFunc(slices.Clone(builds), asAsked)
	switch {
	case len(todo) == 0 && r.Undo:
		return Change{Notes: []string{"In the catalog already: " + text.Span(builds) + "."}}, nil
	case len(todo) == 0:
		return Change{Notes: []string{"Withdrawn already: " + text.Span(builds) + "."}}, nil
	case r.Undo:
		return restore(ctx, cfg, before, todo)
	}
	return remove(cfg, before, todo, r)
}

func (r Request) choose(c published.Catalog) ([]version.Version, error) {
	known := c.Known()
	for _, v := range r.Builds {
		if !slices.Contains(known, v) {
			return nil, fmt.Errorf("%s was never published here; the catalog has %s", v, text.Span(c.Entries.Versions()))
		}
	}
	if r.Versions.IsZero() {
		return version.Sorted(r.Builds), nil
	}

	inRange := slices.DeleteFunc(known, func(v version.Version) bool { return !r.Versions.Spans(v.Upstream()) })
	if len(inRange) == 0 {
		return nil, fmt.Errorf("no version in %q was ever published here; the catalog has %s", r.Versions, text.Span(c.Entries.Versions()))
	}
	return inRange, nil
}

func remove(cfg *config.Config, before published.Snapshot, builds []version.Version, r Request) (Change, error) {
	listing, err := before.Catalog.Listing()
	if err != nil {
		return Change{}, err
	}
	entries, next := maps.Clone(before.Catalog.Entries), before.Catalog.Record.Editable()
	next.Generation++
	for _, v := range builds {
		next.Withdrawn[v] = record.Withdrawal{
			Reason:      r.Reason,
			Operator:    imageref.Digest(entries[v].RelatedImage(cfg.Package)),
			Bundle:      imageref.Digest(entries[v].Image()),
			Deprecation: deprecationOf(listing, v),
			In:          record.Mark(path.Dir(before.Reader.Repos.Catalog)),
		}
		delete(entries, v)
	}

	if len(entries) == 0 {
		return Change{}, errors.New(`that would leave the catalog empty, which OLM cannot serve: publish a build to take their place first, with "agones-olm rebuild"`)
	}
	if err := refuseGaps(cfg, before.Catalog.Entries.Versions(), entries.Versions()); err != nil {
		return Change{}, err
	}
	planned, err := plan.Revise(before.Catalog, entries, next)
	if err != nil {
		return Change{}, err
	}

	change := Change{Plan: planned}
	return change, change.describe(before, builds, r.Strand)
}

func deprecationOf(listing catalog.Listing, v version.Version) string {
	for _, d := range listing.Deprecations {
		if d.Version != nil && *d.Version == v {
			return d.Message
		}
	}
	return ""
}

func refuseGaps(cfg *config.Config, was, now []version.Version) error {
	for _, gap := range graph.Gaps(was, now) {
		if slices.Contains(cfg.Catalog.AcceptGaps, gap) {
			continue
		}
		inGap := slices.DeleteFunc(slices.Clone(was), func(v version.Version) bool { return v.Line() != gap })
		return fmt.Errorf(`no build of %s would be left, so clusters would skip that minor, which upstream does not test
Publish one to take its place first, with "agones-olm rebuild --versions %s"; or, to let clusters skip it, list %[1]s under catalog.acceptGaps in the config`,
			gap, inGap[len(inGap)-1].Upstream())
	}
	return nil
}
