package catalog

import (
	"fmt"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// A controller reads the state of its own generation and of earlier ones, so no upgrade may lead to an older operator.
// Where a build would be reached from a newer operator, it must have a rebuild, and the catalog leads past it to that.

// Generation returns the generation of a build's controller.
func (h History) Generation(v version.Version) int { return max(h.Operators[v], 1) }

// Layout puts the versions in their channels, with no edge to an older operator that has a rebuild.
func (h History) Layout(pkg string, versions []version.Version) graph.Package {
	bypassed := slices.Clone(h.OldRuntimes)
	for _, edge := range h.downgrades(versions) {
		bypassed = append(bypassed, edge.To)
	}
	bypassed = slices.DeleteFunc(bypassed, func(v version.Version) bool { return !v.SupersededBy(versions) })
	return h.Channels.Layout(pkg, versions).Skipping(h.Withdrawn).Bypassing(bypassed)
}

// Downgrades returns the paths to an older operator that Layout cannot avoid, because their targets have no rebuild.
func (h History) Downgrades(versions []version.Version) []graph.Edge {
	return slices.DeleteFunc(h.downgrades(versions), func(e graph.Edge) bool { return e.To.SupersededBy(versions) })
}

// downgrades counts withdrawn builds as starts, since clusters may still run them.
func (h History) downgrades(versions []version.Version) []graph.Edge {
	var found []graph.Edge
	var newest version.Version
	for i, v := range version.Sorted(slices.Concat(versions, h.Withdrawn)) {
		switch {
		case i == 0 || h.Generation(v) >= h.Generation(newest):
			newest = v
		case !slices.Contains(h.Withdrawn, v):
			found = append(found, graph.Edge{From: newest, To: v})
		}
	}
	return found
}

func (h History) refuseDowngrades(versions []version.Version) error {
	downgrades := h.Downgrades(versions)
	if len(downgrades) == 0 {
		return nil
	}

	first := downgrades[0]
	return fmt.Errorf(`clusters would upgrade from %s to %s, whose operator is older (generation %d after %d) and cannot read their state
Publish a build to take its place, with "agones-olm rebuild --versions %s" and the newest agones-olm`,
		first.From, first.To, h.Generation(first.To), h.Generation(first.From), first.To.Upstream())
}

// Outdated returns the builds that have no rebuild, and that an operator of this generation must not lead to.
// oldRuntimes are outdated whatever their generation.
func (s State) Outdated(generation int, oldRuntimes []version.Version) []version.Version {
	history, published := s.Record.History(), s.Entries.Versions()
	return slices.DeleteFunc(slices.Clone(published), func(v version.Version) bool {
		isOlder := history.Generation(v) < generation || slices.Contains(oldRuntimes, v)
		return !isOlder || v.SupersededBy(published)
	})
}

// NextRebuild returns the build after the last that was ever published of v's chart.
func (s State) NextRebuild(v version.Version) version.Version {
	for _, known := range s.Known() {
		if known.Upstream() == v.Upstream() && known.Release > v.Release {
			v = known
		}
	}
	return v.NextRebuild()
}
