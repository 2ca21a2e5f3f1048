package catalog

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// The bases of a catalog that are no images.
const (
	// BuiltinBase is our own server, with which the catalog serves itself.
	BuiltinBase = "builtin"
	// NoBase leaves only files, which the cluster's own opm must serve.
	NoBase = "scratch"
	// KeptBase is that of the catalog before, back to one that another tool has built.
	KeptBase = "kept"
)

// Build is what a catalog says and remembers of one build.
type Build struct {
	Version      version.Version
	Entry        Entry
	Fingerprints Fingerprints
	// Generation is that of its controller.
	Generation int
	// Reason says why a rebuild was made, where that is known.
	Reason string
}

// Update is what a run brings to the published catalog.
type Update struct {
	Config *config.Config
	// Kept holds the published entries, in the form that the config asks for.
	Kept  Entries
	Added []Build
	// Channel is the only one for the versions that are new. If it is empty, they go to their usual ones.
	Channel string
	// Today holds the fingerprints that published versions would have now.
	Today map[version.Version]Fingerprints
	// OldRuntimes are published builds that no edge is to lead to, once they have a rebuild.
	OldRuntimes []version.Version
	// SignedBy is the fingerprint of the run's key.
	SignedBy string

	// Base may be empty, to keep the published catalog's. Platforms are added to those that it has.
	Base      string
	Platforms []oci.Platform
	// DefaultBase serves where none was ever chosen.
	DefaultBase string
	// Merged says that no image holds the catalog from before, so there is one to publish in any case.
	Merged bool
}

// Plan is the catalog that a run ends with.
type Plan struct {
	State
	Graph graph.Package
	// ToCheck is YAML abridged, and without the edges from withdrawn builds, which the rules would take for misspelt names.
	ToCheck []byte
	// Unchanged says that it is the catalog from before.
	Unchanged bool
	// Revived names what the catalog from before deprecates, and this one does not.
	Revived []string
	// Changes has a sentence for each other change that is no new build.
	Changes []string
}

// Next joins the added builds to what is published.
func Next(before State, in Update) (Plan, error) {
	p := Plan{State: State{Entries: Entries{}, Record: nextRecord(before.Record, in), Rest: before.Rest}}
	p.Record.Channels = before.placing(in.Added, in.Channel)
	maps.Copy(p.Entries, in.Kept)
	for _, added := range in.Added {
		p.Entries[added.Version] = added.Entry
	}
	if len(p.Entries) == 0 {
		return Plan{}, errors.New("no version is fit to publish")
	}

	content, err := p.compose(ListingOf(in.Config, p.Record.History()), before.Entries)
	if err != nil {
		return Plan{}, err
	}
	if len(content.Unmatched) > 0 {
		return Plan{}, fmt.Errorf("the config deprecates %s, which the catalog does not have", strings.Join(content.Unmatched, " and "))
	}

	sameImage := p.Record.Base == before.Record.Base && p.Record.BaseChosen == before.Record.BaseChosen &&
		slices.Equal(p.Record.Platforms, before.Record.Platforms)
	if sameImage && !in.Merged && bytes.Equal(p.YAML, before.YAML) {
		p.Unchanged = true
		return p, nil
	}

	// This alone is no reason to publish, so it waits for a change.
	if p.Record.Base == NoBase && !p.Record.BaseChosen {
		p.Record.Base = cmp.Or(in.DefaultBase, NoBase)
	}
	p.Record.Generation++
	p.Record.SignedBy = in.SignedBy
	err = p.compare(before, content.content)
	return p, err
}

// nextRecord keeps the published catalog's base and platforms unless told otherwise, because clusters depend on them.
func nextRecord(before Record, in Update) Record {
	platforms := slices.Concat(before.Platforms, in.Platforms)
	slices.Sort(platforms)

	next := Record{
		Generation:  before.Generation,
		Base:        cmp.Or(in.Base, before.Base, NoBase),
		BaseChosen:  in.Base == NoBase || before.BaseChosen,
		Platforms:   slices.Compact(platforms),
		Builds:      map[version.Version]Fingerprints{},
		SignedBy:    before.SignedBy,
		Reasons:     map[version.Version]string{},
		Withdrawn:   before.Withdrawn,
		Undone:      before.Undone,
		Lineage:     before.Lineage,
		Operators:   map[version.Version]int{},
		OldRuntimes: version.Sorted(slices.Concat(before.OldRuntimes, in.OldRuntimes)),
	}
	maps.Copy(next.Reasons, before.Reasons)
	maps.Copy(next.Operators, before.Operators)
	for v, known := range before.Builds {
		next.Builds[v] = refreshed(known, in.Today[v])
	}
	for _, added := range in.Added {
		next.Builds[added.Version] = added.Fingerprints
		next.Operators[added.Version] = added.Generation
		if added.Reason != "" {
			next.Reasons[added.Version] = added.Reason
		}
	}
	return next
}

// refreshed notes that a newer tool or config gives the same output, so that the next run need not generate it.
func refreshed(known, today Fingerprints) Fingerprints {
	if known.Output == "" || known.Output != today.Output {
		return known
	}
	known.Inputs = today.Inputs
	known.Entry = today.Entry
	known.Parts = today.Parts
	return known
}
