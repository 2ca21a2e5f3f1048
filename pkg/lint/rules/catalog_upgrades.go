package rules

import (
	"maps"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

// CatalogWithEdges is a catalog beside the bundles at the ends of its edges.
type CatalogWithEdges struct {
	*load.Catalog
	Bundles []*CheckedBundle
}

// withEdges is a subject that offers upgrades.
type withEdges interface {
	Subject
	edges() []offeredEdge
}

func checkEdgesAccepted(c withEdges) []finding.Finding {
	var found []finding.Finding
	for _, e := range c.edges() {
		found = append(found, e.refusals()...)
	}
	return found
}

func checkEdgesSafe(c withEdges) []finding.Finding {
	crds := crd.NewComparer()

	var found []finding.Finding
	for _, e := range c.edges() {
		found = slices.Concat(found, e.lostInstallModes(), e.crdRisks(crds))
	}
	return found
}

// edges returns each upgrade of which both bundles are at hand, once however many channels offer it.
func (c CatalogWithEdges) edges() []offeredEdge {
	var all []offeredEdge
	for _, p := range c.Packages {
		ends := map[string]*CheckedBundle{}
		for _, b := range c.Bundles {
			if b.end != nil && b.pkg == p.Name {
				ends[b.csv.Name] = b
			}
		}
		if len(ends) < 2 {
			continue
		}

		seen := map[[2]string]bool{}
		for _, each := range channelsOf(p) {
			for _, e := range each.edgesAmong(ends) {
				if pair := [2]string{e.from.Name, e.to.Name}; !seen[pair] {
					seen[pair] = true
					all = append(all, e)
				}
			}
		}
	}
	return all
}

func (c channel) edgesAmong(ends map[string]*CheckedBundle) []offeredEdge {
	// A cluster may run a version that is in another channel, or no longer in any.
	var known []graph.Entry
	for _, name := range slices.Sorted(maps.Keys(ends)) {
		known = append(known, ends[name].csv.Entry)
	}
	known, versions := byVersion(known)

	var edges []offeredEdge
	for i, entry := range c.Entries {
		if ends[entry.Name] == nil {
			continue
		}
		sources := append([]string{entry.Replaces}, entry.Skips...)
		for _, span := range graph.Covered(versions, entry.SkipRange) {
			for _, skipped := range known[span.Start:span.End] {
				sources = append(sources, skipped.Name)
			}
		}

		for _, name := range sources {
			if ends[name] != nil && name != entry.Name {
				edges = append(edges, offeredEdge{from: ends[name].end, to: ends[entry.Name].end, at: c.At("entries[%d]", i)})
			}
		}
	}
	return edges
}
