package graph

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/agones-operator/agones-olm/pkg/text"
)

var mermaidArrows = map[edgeKind]string{replaces: "-->", skips: "-. skips .->", skipRange: "-. skipRange .->"}

// Mermaid gives a flowchart, with arrows the way that clusters move.
func Mermaid(p Package) string {
	pkg := mermaidText(text.Line(p.Name))

	var out strings.Builder
	out.WriteString("flowchart TB\n")
	for c, v := range views(p) {
		id := func(node int) string { return fmt.Sprintf("c%dn%d", c, node) }

		fmt.Fprintf(&out, "  subgraph c%d[\"%s: %s\"]\n", c, pkg, mermaidText(v.title))
		for i, n := range v.nodes {
			fmt.Fprintf(&out, "    %s[\"%s\"]\n", id(i), mermaidLabel(n))
		}
		for _, e := range v.edges {
			fmt.Fprintf(&out, "    %s %s %s\n", id(e.from), mermaidArrows[e.kind], id(e.to))
		}
		out.WriteString("  end\n")
	}
	return out.String()
}

func mermaidLabel(n node) string {
	lines := []string{mermaidText(n.labelWithStates())}
	for _, channel := range n.alsoIn {
		lines = append(lines, mermaidText(channel))
	}
	return strings.Join(lines, "<br>")
}

// mermaidText writes all but the plainest characters as entity codes. Even between quotes, Mermaid reads HTML,
// Markdown, formulas, icons and directives, so it is safer to list what may stay.
func mermaidText(plain string) string {
	var out strings.Builder
	for _, c := range plain {
		if unicode.IsLetter(c) || unicode.IsDigit(c) || strings.ContainsRune(" .,+-()", c) {
			out.WriteRune(c)
		} else {
			fmt.Fprintf(&out, "#%d;", c)
		}
	}
	return out.String()
}
