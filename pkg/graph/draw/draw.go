// Package draw shows an upgrade graph as text, Mermaid or SVG.
package draw

import (
	"cmp"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/graph"
)

// view is a channel that gets a drawing of its own.
type view struct {
	title string
	// nodes are oldest first.
	nodes []node
	edges []edge
}

type node struct {
	graph.Entry
	// alsoIn names the channels that are drawn as part of this one.
	alsoIn []string
	// missing marks a name that an edge points to, and that the channel lacks.
	missing bool
	head    bool
}

func (n node) label() string {
	if n.missing || n.Version.String() == "0.0.0" {
		return n.Name
	}
	return n.Label()
}

type edgeKind string

const (
	replaces  edgeKind = "replaces"
	skips     edgeKind = "skips"
	skipRange edgeKind = "skipRange"
)

// edge runs the way that a cluster moves, between indexes of nodes.
type edge struct {
	from, to int
	kind     edgeKind
}

// views puts the default channel first. A channel that is a stretch of a larger one is folded into it,
// or a channel for each minor would drown the picture.
func views(p graph.Package) []view {
	channels := slices.SortedStableFunc(slices.Values(p.Channels), func(a, b graph.Channel) int {
		rank := func(c graph.Channel) int {
			if c.Name == p.DefaultChannel {
				return -1 << 30
			}
			return -len(c.Entries)
		}
		return cmp.Compare(rank(a), rank(b))
	})
	var all []view
	for _, c := range channels {
		name := c.Name
		if c.Deprecated {
			name += " (deprecated)"
		}
		if i := slices.IndexFunc(all, func(v view) bool { return v.contains(c) }); i >= 0 {
			for _, e := range c.Entries {
				n := &all[i].nodes[all[i].index(e.Name)]
				n.alsoIn = append(n.alsoIn, name)
			}
			continue
		}
		if c.Name == p.DefaultChannel {
			name += " (default)"
		}
		all = append(all, newView(c, name))
	}
	return all
}

func (v view) index(name string) int {
	return slices.IndexFunc(v.nodes, func(n node) bool { return n.Name == name })
}

// contains reports whether c has only entries of v, with the same edges, but for a first entry that replaces nothing.
func (v view) contains(c graph.Channel) bool {
	return len(c.Entries) > 0 && len(c.Heads()) == 1 && !slices.ContainsFunc(c.Entries, func(e graph.Entry) bool {
		i := v.index(e.Name)
		return i < 0 || v.nodes[i].missing || e.Replaces != "" && e.Replaces != v.nodes[i].Replaces ||
			e.SkipRange != v.nodes[i].SkipRange || !slices.Equal(e.Skips, v.nodes[i].Skips)
	})
}

func newView(c graph.Channel, title string) view {
	v := view{title: title}
	heads := c.Heads()
	for _, e := range slices.SortedStableFunc(slices.Values(c.Entries), graph.Entry.Compare) {
		v.nodes = append(v.nodes, node{Entry: e, head: slices.ContainsFunc(heads, func(h graph.Entry) bool { return h.Name == e.Name })})
	}
	for _, e := range c.Entries {
		if e.Replaces != "" && v.index(e.Replaces) < 0 {
			v.nodes = slices.Insert(v.nodes, v.index(e.Name), node{Entry: graph.Entry{Name: e.Replaces}, missing: true})
		}
	}
	add := func(from, to string, kind edgeKind) {
		e := edge{v.index(from), v.index(to), kind}
		if e.from >= 0 && !slices.ContainsFunc(v.edges, func(known edge) bool { return known.from == e.from && known.to == e.to }) {
			v.edges = append(v.edges, e)
		}
	}
	for _, n := range v.nodes {
		add(n.Replaces, n.Name, replaces)
		for _, skipped := range n.Skips {
			add(skipped, n.Name, skips)
		}
	}
	// A skipRange can stand for hundreds of edges. Only those that a cluster would take are drawn.
	for _, olm := range []graph.OLM{graph.V0, graph.V1} {
		walker := c.Walker(olm)
		for _, e := range c.Entries {
			if next, moves := walker.Next(e); moves {
				add(e.Name, next.Name, skipRange)
			}
		}
	}
	return v
}
