package graph

import (
	"slices"

	"github.com/agones-operator/agones-olm/pkg/version"
)

// Skipping returns the package with an edge from each withdrawn build to the later builds of its version.
// A skipRange cannot tell builds apart; it covers every other withdrawn build that has a safe successor.
func (p Package) Skipping(withdrawn []version.Version) Package {
	withdrawn = version.Sorted(withdrawn)
	p.Channels = slices.Clone(p.Channels)
	for i := range p.Channels {
		entries := slices.Clone(p.Channels[i].Entries)
		for _, v := range withdrawn {
			gone := entryOf(p.Name, v, v.Line())
			for j, e := range entries {
				if e.Version.Equals(gone.Version) && e.Compare(gone) > 0 {
					entries[j].Skips = append(slices.Clip(e.Skips), gone.Name)
				}
			}
		}
		p.Channels[i].Entries = entries
	}
	return p
}

// Successor returns the build that OLM v0 moves to from v, which the channel need not hold.
// OLM v1 has a successor wherever v0 has, in a package that Layout has made.
func (p Package) Successor(channel string, v version.Version) (version.Version, bool) {
	c, err := p.Channel(channel)
	if err != nil {
		return version.Version{}, false
	}
	next, moves := c.Walker(V0).Next(entryOf(p.Name, v, v.Line()))
	if !moves {
		return version.Version{}, false
	}
	successor, err := version.Parse(next.Label())
	return successor, err == nil
}

// Gaps returns the minors of all that an upgrade through the kept versions would skip.
func Gaps(all, kept []version.Version) []version.Line {
	kept = version.Sorted(kept)
	if len(kept) == 0 {
		return nil
	}
	low, high := kept[0].Line(), kept[len(kept)-1].Line()
	present := presentLines(kept, nil)

	var gaps []version.Line
	for _, v := range version.Sorted(all) {
		between := low.Compare(v.Line()) < 0 && v.Line().Compare(high) < 0
		if between && !isPreRelease(v) && !present[v.Line()] {
			gaps = append(gaps, v.Line())
		}
	}
	return slices.Compact(gaps)
}
