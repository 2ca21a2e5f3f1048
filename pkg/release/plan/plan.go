// Package plan works out the catalog that a run ends with. It reads nothing and writes nothing.
package plan

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/release/pack"
	"github.com/agones-operator/agones-olm/pkg/release/published"
	"github.com/agones-operator/agones-olm/pkg/release/record"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Input is all that a catalog is planned from.
type Input struct {
	Config *config.Config
	Before published.Catalog
	// Kept holds the entries of Before, in the form that the config asks for.
	Kept  catalog.Entries
	Added []pack.Build
	// Today holds the fingerprints that published versions would have now.
	Today map[version.Version]record.Build
	// Reasons says why rebuilds among Added were made, and SignedBy is the fingerprint of the run's key.
	Reasons  map[version.Version]string
	SignedBy string

	// Base may be empty, to keep the published catalog's. Platforms are added to those that it has.
	Base      string
	Platforms []oci.Platform
	// DefaultBase serves where none was ever chosen.
	DefaultBase string
}

// Plan is the catalog that a run ends with, and the builds that it adds.
type Plan struct {
	Added   []pack.Build
	Entries catalog.Entries
	Graph   graph.Package
	YAML    []byte
	// ToCheck is YAML abridged, and without the edges from withdrawn builds, which the rules would take for misspelt names.
	ToCheck []byte
	Record  record.Record
	// Current says that "latest" is this catalog already.
	Current bool
	// Revived names what the published catalog deprecates, and this one does not.
	Revived []string
}

// Head is the newest version.
func (p Plan) Head() version.Version {
	return slices.MaxFunc(p.Entries.Versions(), version.Version.Compare)
}

// Newest is the newest version that the catalog holds, or has withdrawn.
func (p Plan) Newest() version.Version { return p.Record.Newest(p.Entries) }

// New joins the added builds to what is published.
func New(in Input) (Plan, error) {
	p := Plan{Added: in.Added, Entries: catalog.Entries{}, Record: nextRecord(in)}
	maps.Copy(p.Entries, in.Kept)
	for _, added := range in.Added {
		p.Entries[added.Version] = added.Entry
	}
	if len(p.Entries) == 0 {
		return Plan{}, errors.New("no version is fit to publish")
	}

	content, err := p.compose(catalog.ListingOf(in.Config, p.Record.History()), in.Before.Entries)
	if err != nil {
		return Plan{}, err
	}
	if len(content.Unmatched) > 0 {
		return Plan{}, fmt.Errorf("the config deprecates %s, which the catalog does not have", strings.Join(content.Unmatched, " and "))
	}

	before := in.Before.Record
	sameImage := p.Record.Base == before.Base && p.Record.BaseChosen == before.BaseChosen && slices.Equal(p.Record.Platforms, before.Platforms)
	if sameImage && bytes.Equal(p.YAML, in.Before.YAML) {
		p.Current = in.Before.Latest != ""
		return p, nil
	}

	// This alone is no reason to publish, so it waits for a change.
	if p.Record.Base == pack.NoBase && !p.Record.BaseChosen {
		p.Record.Base = cmp.Or(in.DefaultBase, pack.NoBase)
	}
	p.Record.Generation++
	p.Record.SignedBy = in.SignedBy
	p.Revived, err = content.Revives(in.Before.YAML)
	return p, err
}

// nextRecord keeps the published catalog's base and platforms unless told otherwise, because clusters depend on them.
func nextRecord(in Input) record.Record {
	before := in.Before.Record
	platforms := slices.Concat(before.Platforms, in.Platforms)
	slices.Sort(platforms)

	next := record.Record{
		Generation: before.Generation,
		Base:       cmp.Or(in.Base, before.Base, pack.NoBase),
		BaseChosen: in.Base == pack.NoBase || before.BaseChosen,
		Platforms:  slices.Compact(platforms),
		Builds:     map[version.Version]record.Build{},
		SignedBy:   before.SignedBy,
		Reasons:    map[version.Version]string{},
		Withdrawn:  before.Withdrawn,
	}
	maps.Copy(next.Reasons, before.Reasons)
	for v, known := range before.Builds {
		next.Builds[v] = refreshed(known, in.Today[v])
	}
	for _, added := range in.Added {
		next.Builds[added.Version] = added.Record
		if reason := in.Reasons[added.Version]; reason != "" {
			next.Reasons[added.Version] = reason
		}
	}
	return next
}

// refreshed notes that a newer tool or config gives the same output, so that the next run need not generate it.
func refreshed(known, today record.Build) record.Build {
	if known.Output == "" || known.Output != today.Output {
		return known
	}
	known.Inputs = today.Inputs
	known.Entry = today.Entry
	known.Parts = today.Parts
	return known
}
