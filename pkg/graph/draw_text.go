package graph

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/agones-operator/agones-olm/pkg/text"
)

// Text gives a table for each channel, newest first.
func Text(p Package) string {
	var out strings.Builder
	for _, v := range views(p) {
		fmt.Fprintf(&out, "%s, channel %s\n", text.Line(p.Name), v.title)
		writeTable(&out, v)
		out.WriteString("\n")
	}
	return out.String()
}

// writeTable drops the writer's errors, because a strings.Builder never fails.
func writeTable(out *strings.Builder, v view) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	row := func(cells ...string) {
		_, _ = fmt.Fprintln(table, "  "+strings.Join(cells, "\t"))
	}

	row("VERSION", "REPLACES", "SKIPS", "SKIPRANGE", "ALSO IN")
	for _, n := range slices.Backward(v.nodes) {
		if n.missing {
			continue
		}
		replaced, skipped := v.labels(n.Replaces), v.labels(n.Skips...)
		row(n.labelWithStates(), cell(replaced...), cell(skipped...), cell(text.Line(n.SkipRange)), cell(n.alsoIn...))
	}
	_ = table.Flush()
}

func cell(items ...string) string {
	return cmp.Or(strings.Join(items, ", "), "-")
}

// labels gives the version of each named bundle, or its name if it is not drawn.
func (v view) labels(names ...string) []string {
	var labels []string
	for _, name := range names {
		if i := v.index(name); i >= 0 {
			labels = append(labels, v.nodes[i].label())
		} else {
			labels = append(labels, text.Line(name))
		}
	}
	return labels
}

// UpgradePath says where a cluster on from goes in the channel, under each OLM.
func UpgradePath(c Channel, from Entry) string {
	var out strings.Builder
	heads := c.Heads()

	for _, olm := range []OLM{V0, V1} {
		path := append([]Entry{from}, c.Walker(olm).Walk(from)...)
		var labels []string
		for _, e := range path {
			labels = append(labels, text.Line(e.Label()))
		}

		end := "stranded before the head"
		if isAmong(heads, path[len(path)-1]) {
			end = "the head"
		}
		fmt.Fprintf(&out, "%s, channel %s: %s (%s)\n", olm, text.Line(c.Name), strings.Join(labels, " -> "), end)
	}
	return out.String()
}
