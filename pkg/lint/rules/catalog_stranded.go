package rules

import (
	"sync"

	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
)

// route says where clusters in one channel end up under one OLM.
type route struct {
	walker *graph.Walker
	head   graph.Entry
	// ends remembers where the walk from each entry of the channel ends, because all walks share their tails.
	ends map[string]walkEnd
}

type walkEnd struct {
	last    string
	arrived bool
}

// route fails for a channel that OLM cannot walk, which opm-validate reports.
func (c channel) route(olm graph.OLM) (r route, walkable bool) {
	heads := c.Heads()
	if !c.complete || len(heads) != 1 {
		return route{}, false
	}
	return route{walker: c.Walker(olm), head: heads[0], ends: map[string]walkEnd{}}, true
}

// stop returns where a cluster that runs from stays, and whether it got to the head. from need not be in the channel.
func (r route) stop(from graph.Entry) (last string, arrived bool) {
	end := walkEnd{last: from.Name, arrived: from.Name == r.head.Name}
	if next, moves := r.walker.Next(from); moves && !end.arrived {
		end = r.endFrom(next)
	}
	return end.last, end.arrived
}

func (r route) endFrom(entry graph.Entry) walkEnd {
	if end, known := r.ends[entry.Name]; known {
		return end
	}

	// A walk that comes back here ends here.
	r.ends[entry.Name] = walkEnd{last: entry.Name}
	last, arrived := r.stop(entry)
	r.ends[entry.Name] = walkEnd{last, arrived}
	return r.ends[entry.Name]
}

func howFar(from graph.Entry, last string) string {
	if last == from.Name {
		return "it has no upgrade"
	}
	return "it gets no further than " + last
}

func checkStrandedV0(c channel) []finding.Finding { return stranded(c, graph.V0) }

func checkStrandedV1(c channel) []finding.Finding { return stranded(c, graph.V1) }

func stranded(c channel, olm graph.OLM) []finding.Finding {
	actual, walkable := c.route(olm)
	if !walkable {
		return nil
	}
	undeprecated := sync.OnceValue(func() route {
		r, _ := c.withoutDeprecations().route(olm) // deprecation changes no edge
		return r
	})

	var found []finding.Finding
	for i, entry := range c.Entries {
		last, arrived := actual.stop(entry)
		if arrived {
			continue
		}

		severity := finding.Error
		reason := howFar(entry, last)
		entry.Deprecated = false
		if _, wouldArrive := undeprecated().stop(entry); wouldArrive {
			severity = finding.Warning
			reason += ", since it does not move on to a deprecated bundle"
		}

		const message = "%s is stranded in channel %s under %s: %s; the head is %s"
		found = append(found, c.At("entries[%d]", i).Reportf(severity, message, entry.Name, c.Name, olm, reason, actual.head.Name))
	}
	return found
}
