package draw

import (
	"cmp"
	"fmt"
	"html"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/agones-operator/agones-olm/pkg/graph"
)

// Text gives a table for each channel, newest first.
func Text(p graph.Package) string {
	var out strings.Builder
	for _, v := range views(p) {
		fmt.Fprintf(&out, "%s, channel %s\n", p.Name, v.title)
		short := func(names ...string) string {
			names = slices.Clone(names)
			for i, name := range names {
				if at := v.index(name); at >= 0 {
					names[i] = v.nodes[at].label()
				}
			}
			return cmp.Or(strings.Join(names, ", "), "-")
		}
		rows := "  VERSION\tREPLACES\tSKIPS\tSKIPRANGE\tALSO IN\n"
		for _, n := range slices.Backward(v.nodes) {
			if !n.missing {
				rows += fmt.Sprintf("  %s\t%s\t%s\t%s\t%s\n", n.label()+n.remark(), short(n.Replaces), short(n.Skips...),
					cmp.Or(n.SkipRange, "-"), cmp.Or(strings.Join(n.alsoIn, ", "), "-"))
			}
		}
		table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
		_, _ = table.Write([]byte(rows + "\n")) // a strings.Builder never fails
		_ = table.Flush()
	}
	return out.String()
}

func (n node) remark() string {
	var remarks []string
	for remark, holds := range map[string]bool{"head": n.head, "deprecated": n.Deprecated, "missing": n.missing} {
		if holds {
			remarks = append(remarks, remark)
		}
	}
	if slices.Sort(remarks); remarks == nil {
		return ""
	}
	return " (" + strings.Join(remarks, ", ") + ")"
}

// Mermaid gives a flowchart, with arrows the way that clusters move.
func Mermaid(p graph.Package) string {
	quoted := func(lines ...string) string {
		for i, line := range lines {
			lines[i] = strings.NewReplacer("&#", "#", "&", "#", "\n", " ", "`", "#96;").Replace(html.EscapeString(line))
		}
		return `"` + strings.Join(lines, "<br>") + `"`
	}
	arrows := map[edgeKind]string{replaces: "-->", skips: "-. skips .->", skipRange: "-. skipRange .->"}
	var out strings.Builder
	out.WriteString("flowchart TB\n")
	for c, v := range views(p) {
		fmt.Fprintf(&out, "  subgraph c%d[%s]\n", c, quoted(p.Name+": "+v.title))
		for i, n := range v.nodes {
			fmt.Fprintf(&out, "    c%dn%d[%s]\n", c, i, quoted(append([]string{n.label() + n.remark()}, n.alsoIn...)...))
		}
		for _, e := range v.edges {
			fmt.Fprintf(&out, "    c%dn%d %s c%dn%d\n", c, e.from, arrows[e.kind], c, e.to)
		}
		out.WriteString("  end\n")
	}
	return out.String()
}

// Hops says where a cluster on from goes in the channel, under each OLM.
func Hops(c graph.Channel, from graph.Entry) string {
	var out strings.Builder
	heads := c.Heads()
	for _, olm := range []graph.OLM{graph.V0, graph.V1} {
		path, last := []string{from.Label()}, from
		for _, last = range c.Walker(olm).Walk(from) {
			path = append(path, last.Label())
		}
		end := "stranded before the head"
		if slices.ContainsFunc(heads, func(h graph.Entry) bool { return h.Name == last.Name }) {
			end = "the head"
		}
		fmt.Fprintf(&out, "%s, channel %s: %s (%s)\n", olm, c.Name, strings.Join(path, " -> "), end)
	}
	return out.String()
}
