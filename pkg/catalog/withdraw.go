package catalog

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// WithdrawRequest names builds, or a range of versions with all their builds.
type WithdrawRequest struct {
	Builds   []version.Version
	Versions version.Range
	Reason   string
	// Undo puts them back.
	Undo bool
	// Strand accepts that clusters on a withdrawn build find no upgrade in the new catalog.
	Strand bool
}

// Removal is what to take out of a published catalog.
type Removal struct {
	Builds []version.Version
	Reason string
	// Strand accepts that clusters on a withdrawn build find no upgrade in the new catalog.
	Strand bool
	// Published is the permanent tag of the catalog from before.
	Published string
}

// Change is a catalog with some of its builds withdrawn, put back or promoted, and what that means for clusters.
type Change struct {
	Plan
	Withdrawn       []NextUpgrade
	Restored        Entries
	Promoted        []version.Version
	Warnings, Notes []string
}

// Pending returns the builds that the request names, and those of them that are not yet as it wants them.
func (r WithdrawRequest) Pending(s State) (named, pending []version.Version, err error) {
	named, err = r.choose(s)
	asAsked := func(v version.Version) bool { return s.Has(v) == r.Undo }
	return named, slices.DeleteFunc(slices.Clone(named), asAsked), err
}

func (r WithdrawRequest) choose(c State) ([]version.Version, error) {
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

// Withdraw refuses a change that would make clusters skip a minor or, unless that is accepted, strand them.
func Withdraw(cfg *config.Config, before State, r Removal) (Change, error) {
	listing, err := before.Listing()
	if err != nil {
		return Change{}, err
	}
	entries, next := maps.Clone(before.Entries), before.Record.Editable()
	next.Generation++
	for _, v := range r.Builds {
		next.Withdrawn[v] = Withdrawal{
			Reason:      r.Reason,
			Operator:    imageref.Digest(entries[v].RelatedImage(cfg.Package)),
			Bundle:      imageref.Digest(entries[v].Image()),
			Deprecation: deprecationOf(listing, v),
			In:          Mark(path.Dir(imageref.Repository(r.Published))),
			IDs:         []string{withdrawalID(v, r.Published, r.Reason)},
		}
		delete(entries, v)
	}

	if len(entries) == 0 {
		return Change{}, errors.New(`that would leave the catalog empty, which OLM cannot serve: publish a build to take their place first, with "agones-olm rebuild"`)
	}
	if err := refuseGaps(cfg, before.Entries.Versions(), entries.Versions()); err != nil {
		return Change{}, err
	}
	planned, err := Revise(before, entries, next)
	if err != nil {
		return Change{}, err
	}

	change := Change{Plan: planned}
	return change, change.describe(before, r)
}

func deprecationOf(listing Listing, v version.Version) string {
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
Publish one to take its place first, with "agones-olm rebuild --versions %s"; or, to let clusters skip it, list %[1]s under catalog.acceptGaps in the config and rebuild the next minor`,
			gap, inGap[len(inGap)-1].Upstream())
	}
	return nil
}
