package graph

import (
	"slices"

	"github.com/blang/semver/v4"
)

// successors finds the first candidate with an edge from an entry, in a time that does not grow with the channel.
type successors struct {
	// byName has the first candidate that replaces or skips a name, its own apart.
	byName map[string]int
	// byVersion has, for each of the sorted versions, the first candidate whose skipRange covers it, or none.
	versions  []semver.Version
	byVersion []int
	none      int
}

func indexSuccessors(candidates []candidate, entries []Entry) successors {
	s := successors{byName: map[string]int{}, none: len(candidates)}
	for i, c := range slices.Backward(candidates) {
		for _, name := range append([]string{c.Replaces}, c.Skips...) {
			if name != c.Name {
				s.byName[name] = i
			}
		}
	}

	for _, e := range entries {
		s.versions = append(s.versions, e.Version)
	}
	semver.Sort(s.versions)
	s.byVersion = slices.Repeat([]int{s.none}, len(s.versions))

	// takenTo lets a later range jump over what an earlier one has taken.
	takenTo := make([]int, len(s.versions))
	for i, c := range candidates {
		for _, span := range Covered(s.versions, c.SkipRange) {
			for at := span.Start; at < span.End; {
				next := max(takenTo[at], at+1)
				s.byVersion[at] = min(s.byVersion[at], i)
				takenTo[at] = max(next, span.End)
				at = next
			}
		}
	}
	return s
}

// earliest returns an index before which no candidate succeeds from. For an entry of the channel, that one nearly always does.
func (s successors) earliest(from Entry) int {
	at, known := slices.BinarySearchFunc(s.versions, from.Version, semver.Version.Compare)
	if !known {
		return 0
	}
	if named, has := s.byName[from.Name]; has {
		return min(named, s.byVersion[at])
	}
	return s.byVersion[at]
}
