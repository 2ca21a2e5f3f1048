package graph

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/text"
)

// view is a channel that gets a drawing of its own.
type view struct {
	// title is safe to print.
	title string
	// nodes are oldest first.
	nodes []node
	edges []edge
}

type node struct {
	Entry
	// alsoIn names the channels that are drawn as part of this one. They are safe to print.
	alsoIn []string
	// missing marks a name that an edge points to, and that the channel lacks.
	missing bool
	head    bool
}

// label is safe to print.
func (n node) label() string {
	if n.missing || n.Version.String() == "0.0.0" {
		return text.Line(n.Name)
	}
	return text.Line(n.Label())
}

// states are also the node's classes in an SVG.
func (n node) states() []string {
	var states []string
	if n.Deprecated {
		states = append(states, "deprecated")
	}
	if n.head {
		states = append(states, "head")
	}
	if n.missing {
		states = append(states, "missing")
	}
	return states
}

func (n node) labelWithStates() string {
	states := n.states()
	if len(states) == 0 {
		return n.label()
	}
	return n.label() + " (" + strings.Join(states, ", ") + ")"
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

// views folds a channel that is a stretch of a larger one into it, or a channel for each minor would drown the picture.
func views(p Package) []view {
	var all []view
	for _, c := range defaultThenLargest(p) {
		title := text.Line(c.Name)
		if c.Deprecated {
			title += " (deprecated)"
		}

		larger := slices.IndexFunc(all, func(v view) bool { return v.contains(c) })
		if larger >= 0 {
			all[larger].fold(c, title)
			continue
		}

		if c.Name == p.DefaultChannel {
			title += " (default)"
		}
		all = append(all, newView(c, title))
	}
	return all
}

func defaultThenLargest(p Package) []Channel {
	weight := func(c Channel) int {
		if c.Name == p.DefaultChannel {
			return math.MaxInt
		}
		return len(c.Entries)
	}
	return slices.SortedStableFunc(slices.Values(p.Channels), func(a, b Channel) int {
		return cmp.Compare(weight(b), weight(a))
	})
}

func (v view) index(name string) int {
	return slices.IndexFunc(v.nodes, func(n node) bool { return n.Name == name })
}

// contains reports whether c has one head, and only entries of v.
func (v view) contains(c Channel) bool {
	if len(c.Heads()) != 1 {
		return false
	}

	for _, e := range c.Entries {
		i := v.index(e.Name)
		if i < 0 || !v.nodes[i].hasEdgesOf(e) {
			return false
		}
	}
	return true
}

func (n node) hasEdgesOf(e Entry) bool {
	// The first entry of a stretch replaces nothing.
	sameReplaces := e.Replaces == "" || e.Replaces == n.Replaces
	return !n.missing && sameReplaces && e.SkipRange == n.SkipRange && slices.Equal(e.Skips, n.Skips)
}

func (v *view) fold(c Channel, title string) {
	for _, e := range c.Entries {
		n := &v.nodes[v.index(e.Name)]
		n.alsoIn = append(n.alsoIn, title)
	}
}

func newView(c Channel, title string) view {
	v := view{title: title}
	v.addNodes(c)

	for _, n := range v.nodes {
		v.addEdge(n.Replaces, n.Name, replaces)
		for _, skipped := range n.Skips {
			v.addEdge(skipped, n.Name, skips)
		}
	}

	// A skipRange can stand for hundreds of edges. Only those that a cluster would take are drawn.
	for _, olm := range []OLM{V0, V1} {
		walker := c.Walker(olm)
		for _, e := range c.Entries {
			if next, moves := walker.Next(e); moves {
				v.addEdge(e.Name, next.Name, skipRange)
			}
		}
	}
	return v
}

func (v *view) addNodes(c Channel) {
	heads := c.Heads()
	for _, e := range slices.SortedStableFunc(slices.Values(c.Entries), Entry.Compare) {
		v.nodes = append(v.nodes, node{Entry: e, head: isAmong(heads, e)})
	}

	for _, e := range c.Entries {
		if e.Replaces != "" && v.index(e.Replaces) < 0 {
			absent := node{Entry: Entry{Name: e.Replaces}, missing: true}
			v.nodes = slices.Insert(v.nodes, v.index(e.Name), absent)
		}
	}
}

// addEdge keeps only the first edge between two nodes.
func (v *view) addEdge(fromName, toName string, kind edgeKind) {
	from, to := v.index(fromName), v.index(toName)
	drawn := slices.ContainsFunc(v.edges, func(e edge) bool { return e.from == from && e.to == to })
	if from >= 0 && !drawn {
		v.edges = append(v.edges, edge{from: from, to: to, kind: kind})
	}
}

func isAmong(entries []Entry, e Entry) bool {
	return slices.ContainsFunc(entries, func(other Entry) bool { return other.Name == e.Name })
}
