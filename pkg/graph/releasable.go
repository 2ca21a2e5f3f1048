package graph

import (
	"slices"

	"github.com/agones-operator/agones-olm/pkg/version"
)

// Waiting is a version that stays out of the graph until a missing minor arrives.
type Waiting struct {
	Version version.Version `json:"version"`
	Missing version.Line    `json:"missing"`
}

// Releasable returns the published versions, and the candidates that can join them without leaving a whole minor out.
// With nothing published, the graph grows from the oldest candidate. Minors in accepted may be missing.
func Releasable(candidates, published []version.Version, accepted []version.Line) (releasable []version.Version, waiting []Waiting) {
	all := version.Sorted(slices.Concat(candidates, published))
	if len(all) == 0 {
		return nil, nil
	}
	present := presentLines(all, accepted)
	low, high := startingSpan(all, published)

	for _, v := range all {
		missing, found := gap(high, v.Line(), present)
		if v.Line().Compare(low) < 0 {
			missing, found = gap(v.Line(), low, present)
		}

		if found && !slices.Contains(published, v) {
			waiting = append(waiting, Waiting{Version: v, Missing: missing})
		} else {
			releasable = append(releasable, v)
		}
	}
	return releasable, waiting
}

// presentLines has a key for every minor that is known. It is false for one with only pre-releases, which does not
// bridge its neighbours: the stable channel would skip it.
func presentLines(all []version.Version, accepted []version.Line) map[version.Line]bool {
	present := map[version.Line]bool{}
	for _, v := range all {
		present[v.Line()] = present[v.Line()] || !isPreRelease(v)
	}
	for _, l := range accepted {
		present[l] = true
	}
	return present
}

// startingSpan returns the minors that the graph grows outward from: those that are published, or else the oldest
// candidate's. Pre-releases count only where there is nothing else.
func startingSpan(all, published []version.Version) (low, high version.Line) {
	if len(published) == 0 {
		oldest := stableIfAny(all)[0].Line()
		return oldest, oldest
	}

	span := stableIfAny(version.Sorted(published))
	return span[0].Line(), span[len(span)-1].Line()
}

func stableIfAny(versions []version.Version) []version.Version {
	stable := slices.DeleteFunc(slices.Clone(versions), isPreRelease)
	if len(stable) == 0 {
		return versions
	}
	return stable
}

// gap finds the first missing minor strictly between two.
func gap(from, to version.Line, present map[version.Line]bool) (version.Line, bool) {
	for l := next(from, to, present); l.Compare(to) < 0; l = next(l, to, present) {
		if !present[l] {
			return l, true
		}
	}
	return version.Line{}, false
}

// next moves on to a new major only when no later minor of this one is known.
func next(l, to version.Line, present map[version.Line]bool) version.Line {
	following := version.Line{Major: l.Major, Minor: l.Minor + 1}
	if l.Major >= to.Major {
		return following
	}
	for known := range present {
		if known.Major == l.Major && known.Minor > l.Minor {
			return following
		}
	}
	return version.Line{Major: l.Major + 1}
}
