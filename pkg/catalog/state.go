package catalog

import (
	"bytes"
	"maps"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// State is a catalog as its image holds it, seen from one package. The zero State stands for a registry with none.
type State struct {
	YAML    []byte
	Entries Entries
	Record  Record
	// Rest has the image's other files, which are other packages and their records. They are carried as they are.
	Rest fileset.Set
}

// Has reports whether v is published.
func (s State) Has(v version.Version) bool {
	_, found := s.Entries[v]
	return found
}

// Knows reports whether v is published, or was and has been withdrawn.
func (s State) Knows(v version.Version) bool {
	_, withdrawn := s.Record.Withdrawn[v]
	return withdrawn || s.Has(v)
}

// Known returns those versions, oldest first.
func (s State) Known() []version.Version {
	return version.Sorted(slices.Concat(s.Entries.Versions(), s.Record.History().Withdrawn))
}

// Expected returns those of the versions that are likely to join the catalog. That leaves out any that is older than
// all it knows, since a chart that is too old to bundle stays unpublished in every run.
func (s State) Expected(versions []version.Version) []version.Version {
	known := s.Known()
	return slices.DeleteFunc(slices.Clone(versions), func(v version.Version) bool {
		return s.Knows(v) || len(known) > 0 && v.Compare(known[0]) < 0
	})
}

// Listing returns what the catalog was made from, apart from its entries.
func (s State) Listing() (Listing, error) {
	return ReadListing(s.YAML, s.Entries, s.Record.History())
}

// Head is the newest version.
func (s State) Head() version.Version {
	return slices.MaxFunc(s.Entries.Versions(), version.Version.Compare)
}

// Newest is the newest version that the catalog holds, or has withdrawn. Unlike the head, it never goes down.
func (s State) Newest() version.Version { return slices.MaxFunc(s.Known(), version.Version.Compare) }

// HasSameRest reports whether the two differ only in this package.
func (s State) HasSameRest(other State) bool { return maps.EqualFunc(s.Rest, other.Rest, bytes.Equal) }
