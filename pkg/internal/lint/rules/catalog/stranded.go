package catalog

import (
	"slices"

	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/internal/lint/finding"
)

// route says where clusters in one channel end up under one OLM.
type route struct {
	walker *graph.Walker
	head   graph.Entry
}

// route fails for a channel that OLM cannot walk, which opm-validate reports.
func (c channel) route(olm graph.OLM) (r route, walkable bool) {
	heads := c.Heads()
	if !c.complete || len(heads) != 1 {
		return route{}, false
	}
	return route{walker: c.Walker(olm), head: heads[0]}, true
}

// stop returns where a cluster that runs from stays, and whether it got to the head.
func (r route) stop(from graph.Entry) (last graph.Entry, arrived bool) {
	hops := append([]graph.Entry{from}, r.walker.Walk(from)...)
	arrived = slices.ContainsFunc(hops, func(e graph.Entry) bool { return e.Name == r.head.Name })
	return hops[len(hops)-1], arrived
}

func howFar(from, last graph.Entry) string {
	if last.Name == from.Name {
		return "it has no upgrade"
	}
	return "it gets no further than " + last.Name
}

func checkStrandedV0(c channel) []finding.Finding { return stranded(c, graph.V0) }

func checkStrandedV1(c channel) []finding.Finding { return stranded(c, graph.V1) }

func stranded(c channel, olm graph.OLM) []finding.Finding {
	actual, walkable := c.route(olm)
	if !walkable {
		return nil
	}
	undeprecated := c.withoutDeprecations()
	otherwise, _ := undeprecated.route(olm) // deprecation changes no edge

	var found []finding.Finding
	for i, entry := range c.Entries {
		last, arrived := actual.stop(entry)
		if arrived {
			continue
		}

		severity := finding.Error
		reason := howFar(entry, last)
		if _, wouldArrive := otherwise.stop(undeprecated.Entries[i]); wouldArrive {
			severity = finding.Warning
			reason += ", since it does not move on to a deprecated bundle"
		}

		const message = "%s is stranded in channel %s under %s: %s; the head is %s"
		found = append(found, c.At("entries[%d]", i).Reportf(severity, message, entry.Name, c.Name, olm, reason, actual.head.Name))
	}
	return found
}
