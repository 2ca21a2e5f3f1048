package catalog

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Merge joins two histories of one package, for Revise to make a catalog of. The result knows every build that either
// knows, and a withdrawal of either stands unless one of them has undone that very withdrawal. So it does not matter
// which of the two is the newer.
//
// Where both have a build, its images are those of ours. So are the base, the platforms, the key and the lineage.
func Merge(ours, theirs State) (Entries, Record) {
	record := ours.Record
	record.Generation = max(ours.Record.Generation, theirs.Record.Generation)
	record.Builds = overlay(theirs.Record.Builds, ours.Record.Builds)
	record.Reasons = overlay(theirs.Record.Reasons, ours.Record.Reasons)
	record.Operators = overlay(theirs.Record.Operators, ours.Record.Operators)
	record.OldRuntimes = version.Sorted(slices.Concat(ours.Record.OldRuntimes, theirs.Record.OldRuntimes))
	record.Undone = union(ours.Record.Undone, theirs.Record.Undone, ours.undidSilently(theirs), theirs.undidSilently(ours))
	record.Channels = mergeChannels(ours, theirs)
	record.Withdrawn = map[version.Version]Withdrawal{}

	entries := overlay(theirs.Entries, ours.Entries)
	for v, gone := range overlay(theirs.Record.Withdrawn, ours.Record.Withdrawn) {
		all := union(ours.Record.withdrawalsOf(v), theirs.Record.withdrawalsOf(v))
		standing := without(all, record.Undone)
		if _, hasEntry := entries[v]; hasEntry && len(standing) == 0 {
			continue
		}

		if len(gone.IDs) > 0 || len(all) > 1 {
			gone.IDs = standing
		}
		if ours.Has(v) {
			gone.Bundle = imageref.Digest(ours.Entries[v].Image())
		}
		record.Withdrawn[v] = gone
		delete(entries, v)
	}
	return entries, record
}

// Join returns the catalog that holds the changes of both. Two changes that are each sound may together leave out a
// minor, or give a graph that is refused. Then it reports false, as it does where other packages have changed.
func Join(ours, theirs State) (State, bool) {
	if len(ours.Entries) == 0 || len(theirs.Entries) == 0 || !ours.HasSameRest(theirs) {
		return State{}, false
	}
	entries, record := Merge(ours, theirs)
	record.SignedBy = cmp.Or(record.SignedBy, theirs.Record.SignedBy)
	joined, err := Revise(ours, entries, record)
	if err != nil {
		return State{}, false
	}

	known := slices.Concat(ours.gaps(), theirs.gaps())
	return joined.State, !slices.ContainsFunc(joined.gaps(), func(gap version.Line) bool { return !slices.Contains(known, gap) })
}

// gaps returns the minors that have no build left. The oldest build counts even if it is withdrawn, since clusters may still run it.
func (s State) gaps() []version.Line {
	known := s.Known()
	return graph.Gaps(known, append(s.Entries.Versions(), known[0]))
}

// Covers reports whether s has all the builds of other, and knows of all that other has withdrawn or put back.
func (s State) Covers(other State) bool {
	entries, record := Merge(s, other)
	sameWithdrawals := maps.EqualFunc(record.Withdrawn, s.Record.Withdrawn, func(a, b Withdrawal) bool { return slices.Equal(a.IDs, b.IDs) })
	sameChannels := maps.EqualFunc(record.Channels, s.Record.Channels, slices.Equal)
	return sameWithdrawals && sameChannels && len(entries) == len(s.Entries) && len(without(other.Record.Undone, s.Record.Undone)) == 0
}

// undidSilently returns the withdrawals of earlier that s has undone without a trace, as records 1 and 2 do.
// Such a withdrawal has no ID, and a later catalog of the place that made it has the build again.
func (s State) undidSilently(earlier State) []string {
	var undone []string
	for v, gone := range earlier.Record.Withdrawn {
		isBack := s.Has(v) && gone.In == Mark(path.Dir(imageref.Repository(s.Entries[v].Image())))
		if len(gone.IDs) == 0 && isBack && s.Record.Generation > earlier.Record.Generation {
			undone = append(undone, earlier.Record.withdrawalsOf(v)...)
		}
	}
	return undone
}

func overlay[M ~map[version.Version]V, V any](below, above M) M {
	both := M{}
	maps.Copy(both, below)
	maps.Copy(both, above)
	return both
}

func union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

func without(all, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(each string) bool { return slices.Contains(unwanted, each) })
}
