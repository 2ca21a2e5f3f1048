package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/graph"
)

// route says where clusters in one channel end up under one OLM.
type route struct {
	walker *graph.Walker
	head   graph.Entry
}

// stop returns where a cluster that runs from stays, and whether it got to the head.
func (r route) stop(from graph.Entry) (last graph.Entry, arrived bool) {
	hops := append([]graph.Entry{from}, r.walker.Walk(from)...)
	return hops[len(hops)-1], slices.ContainsFunc(hops, func(e graph.Entry) bool { return e.Name == r.head.Name })
}

func (c channel) route(olm graph.OLM) (route, bool) {
	head, walkable := c.head()
	return route{c.Walker(olm), head}, walkable
}

// withoutDeprecations is the channel as it would be with none of its bundles deprecated.
func (c channel) withoutDeprecations() channel {
	c.Entries = slices.Clone(c.Entries)
	for i := range c.Entries {
		c.Entries[i].Deprecated = false
	}
	return c
}

func howFar(from, last graph.Entry) string {
	if last.Name == from.Name {
		return "it has no upgrade"
	}
	return "it gets no further than " + last.Name
}

func checkStrandedV0(c channel) []Finding { return stranded(c, graph.V0) }

func checkStrandedV1(c channel) []Finding { return stranded(c, graph.V1) }

func stranded(c channel, olm graph.OLM) []Finding {
	actual, walkable := c.route(olm)
	if !walkable {
		return nil
	}
	unhindered := c.withoutDeprecations()
	otherwise, _ := unhindered.route(olm)
	var found []Finding
	for i, entry := range c.Entries {
		last, arrived := actual.stop(entry)
		if arrived {
			continue
		}
		severity, cause := Error, ""
		if _, wouldArrive := otherwise.stop(unhindered.Entries[i]); wouldArrive {
			severity, cause = Warning, ", since it does not move on to a deprecated bundle"
		}
		found = append(found, c.at("entries[%d]", i).finding(severity, "%s is stranded in channel %s under %s: %s%s; the head is %s",
			entry.Name, c.Name, olm, howFar(entry, last), cause, actual.head.Name))
	}
	return found
}

func checkUpgradePathsKept(c *catalog) []Finding {
	var found []Finding
	for _, earlier := range c.earlier {
		for _, was := range earlier.packages {
			p := c.pkg(was.name)
			if p == nil {
				if !c.amongOthers {
					found = append(found, c.origin().errorf("package %s of %s is gone, so none of its versions can upgrade", was.name, earlier.name).
						remedy("Keep the package and deprecate it, or compare with the folder of one package."))
				}
				continue
			}
			now := p.graphs()
			for _, old := range was.graphs() {
				if i := slices.IndexFunc(now, func(c channel) bool { return c.Name == old.Name }); i >= 0 {
					found = append(found, lostPaths(old, now[i])...)
				} else {
					found = append(found, p.origin().errorf("channel %s of %s is gone, and with it the upgrade path of %s", old.Name, p.name, entryNames(old.Entries)).
						remedy("Keep the channel and deprecate it: subscriptions name their channel."))
				}
			}
		}
	}
	return found
}

func lostPaths(old, now channel) []Finding {
	// Deprecation holds a cluster back on purpose, and stranded-v1 warns of it.
	old, now = old.withoutDeprecations(), now.withoutDeprecations()
	losses := make([][]string, len(old.Entries))
	for _, olm := range []graph.OLM{graph.V0, graph.V1} {
		before, couldWalk := old.route(olm)
		after, canWalk := now.route(olm)
		if !couldWalk || !canWalk {
			continue
		}
		for i, entry := range old.Entries {
			if _, could := before.stop(entry); !could {
				continue
			}
			if last, can := after.stop(entry); !can {
				losses[i] = append(losses[i], fmt.Sprintf("under %s %s", olm, howFar(entry, last)))
			}
		}
	}
	var found []Finding
	for i, loss := range losses {
		if len(loss) > 0 {
			found = append(found, now.at("entries").errorf("%s has lost its upgrade path in channel %s: %s", old.Entries[i].Name, now.Name, strings.Join(loss, ", and ")))
		}
	}
	return found
}
