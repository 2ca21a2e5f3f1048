package graph

import (
	"fmt"
	"maps"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/version"
)

// Placement names the channels of the chart versions that were released to one, or promoted. Any other version is in
// its usual ones. Each channel also holds all that Stable does, so that its clusters never fall behind.
type Placement map[version.Version][]string

// IsStable reports whether v is in Stable.
func (pl Placement) IsStable(v version.Version) bool {
	named, placed := pl[v.Upstream()]
	return !isPreRelease(v) && (!placed || slices.Contains(named, Stable))
}

// Of is ChannelsOf for a version that may be kept out of Stable.
func (pl Placement) Of(v version.Version) []string {
	if named := pl[v.Upstream()]; len(named) > 0 && !pl.IsStable(v) {
		return named
	}
	return ChannelsOf(v)
}

// besideStable names the channels other than Stable and those of its minors.
func (pl Placement) besideStable(versions []version.Version) []string {
	names := slices.Concat(slices.Collect(maps.Values(pl))...)
	for _, v := range versions {
		if !pl.IsStable(v) {
			names = append(names, pl.Of(v)...)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == Stable })
}

// Holding names every channel that has v, in a catalog of those versions.
func (pl Placement) Holding(v version.Version, versions []version.Version) []string {
	return pl.holding(v, pl.besideStable(versions))
}

func (pl Placement) holding(v version.Version, besideStable []string) []string {
	names := slices.DeleteFunc(slices.Clone(besideStable), func(name string) bool { return !pl.holds(name, v) })
	if pl.IsStable(v) {
		return append(ChannelsOf(v), names...)
	}
	return names
}

func (pl Placement) holds(channel string, v version.Version) bool {
	return pl.IsStable(v) || channel == Candidate || slices.Contains(pl[v.Upstream()], channel)
}

// HasLater reports whether the channel that v's clusters follow has a later one of the versions.
func (pl Placement) HasLater(v version.Version, versions []version.Version) bool {
	return slices.ContainsFunc(versions, func(other version.Version) bool { return other.Compare(v) > 0 && pl.holds(pl.Of(v)[0], other) })
}

// RefuseGaps refuses a channel whose clusters would skip a minor that only another channel has.
// They may still run a withdrawn build. Both lists are oldest first.
func (pl Placement) RefuseGaps(versions, withdrawn []version.Version) error {
	if len(pl) == 0 {
		return nil
	}
	for _, name := range append([]string{Stable}, pl.besideStable(versions)...) {
		held := slices.DeleteFunc(slices.Clone(versions), func(v version.Version) bool { return !pl.holds(name, v) })
		oldest := slices.IndexFunc(withdrawn, func(v version.Version) bool { return pl.holds(name, v) })
		if oldest >= 0 && len(held) > 0 && withdrawn[oldest].Compare(held[0]) < 0 {
			held = append(held, withdrawn[oldest])
		}
		if gaps := Gaps(versions, held); len(gaps) > 0 {
			return fmt.Errorf("clusters in the channel %s would skip %s, which is only in another: first run \"agones-olm promote --to %[1]s\" for a version of that minor", name, gaps[0])
		}
	}
	return nil
}
