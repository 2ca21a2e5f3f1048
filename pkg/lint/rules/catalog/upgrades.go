package catalog

import (
	"maps"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/pkg/lint/upgrade"
	"github.com/agones-operator/agones-olm/pkg/semrange"
)

// WithEdges is a catalog beside the bundles at the ends of its edges.
type WithEdges struct {
	*load.Catalog
	Ends []*upgrade.End
}

func checkEdgesAccepted(c WithEdges) []finding.Finding {
	var found []finding.Finding
	for _, e := range c.edges() {
		found = append(found, e.Refusals()...)
	}
	return found
}

func checkEdgesSafe(c WithEdges) []finding.Finding {
	crds := upgrade.NewCRDComparer()

	var found []finding.Finding
	for _, e := range c.edges() {
		found = slices.Concat(found, e.LostInstallModes(), crds.Risks(e))
	}
	return found
}

// edges returns each upgrade of which both bundles are at hand, once however many channels offer it.
func (c WithEdges) edges() []upgrade.Edge {
	var all []upgrade.Edge
	for _, p := range c.Packages {
		ends := map[string]*upgrade.End{}
		for _, end := range c.Ends {
			if end.Package == p.Name {
				ends[end.Name] = end
			}
		}
		if len(ends) < 2 {
			continue
		}

		seen := map[[2]string]bool{}
		for _, each := range channelsOf(p) {
			for _, e := range each.edgesAmong(ends) {
				if pair := [2]string{e.From.Name, e.To.Name}; !seen[pair] {
					seen[pair] = true
					all = append(all, e)
				}
			}
		}
	}
	return all
}

func (c channel) edgesAmong(ends map[string]*upgrade.End) []upgrade.Edge {
	// A cluster may run a version that is in another channel, or no longer in any.
	var known []graph.Entry
	for _, name := range slices.Sorted(maps.Keys(ends)) {
		known = append(known, ends[name].Entry)
	}
	known, versions := byVersion(known)

	var edges []upgrade.Edge
	for i, entry := range c.Entries {
		if ends[entry.Name] == nil {
			continue
		}
		sources := append([]string{entry.Replaces}, entry.Skips...)
		for _, span := range semrange.Covered(versions, entry.SkipRange) {
			for _, skipped := range known[span.Start:span.End] {
				sources = append(sources, skipped.Name)
			}
		}

		for _, name := range sources {
			if ends[name] != nil && name != entry.Name {
				edges = append(edges, upgrade.Edge{From: ends[name], To: ends[entry.Name], At: c.At("entries[%d]", i)})
			}
		}
	}
	return edges
}
