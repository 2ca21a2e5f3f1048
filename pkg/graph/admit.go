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

// Admit returns the published versions, and the candidates that can join them without leaving a whole minor out.
// With nothing published, the graph grows from the oldest candidate. Minors in accepted may be missing.
func Admit(candidates, published []version.Version, accepted []version.Line) (admitted []version.Version, waiting []Waiting) {
	all := version.Sorted(slices.Concat(candidates, published))
	if len(all) == 0 {
		return nil, nil
	}
	// A minor with only pre-releases does not bridge its neighbours: the stable channel would skip it.
	present := map[version.Line]bool{}
	for _, v := range all {
		present[v.Line()] = present[v.Line()] || v.Pre == ""
	}
	for _, l := range accepted {
		present[l] = true
	}
	core := slices.DeleteFunc(version.Sorted(published), func(v version.Version) bool { return v.Pre != "" })
	if len(core) == 0 {
		first := max(0, slices.IndexFunc(all, func(v version.Version) bool { return v.Pre == "" }))
		core = all[first : first+1]
		if len(published) > 0 {
			core = version.Sorted(published)
		}
	}
	low, high := core[0].Line(), core[len(core)-1].Line()
	for _, v := range all {
		missing, found := gap(high, v.Line(), present)
		if v.Line().Compare(low) < 0 {
			missing, found = gap(v.Line(), low, present)
		}
		if found && !slices.Contains(published, v) {
			waiting = append(waiting, Waiting{v, missing})
		} else {
			admitted = append(admitted, v)
		}
	}
	return admitted, waiting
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
