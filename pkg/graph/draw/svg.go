package draw

import (
	"fmt"
	"html"
	"strings"
	"unicode"

	"github.com/agones-operator/agones-olm/pkg/graph"
)

// Sizes in pixels. Versions run left to right and wrap like text, so that a long history fits a page.
const (
	pageWidth    = 960
	margin       = 28
	gapX, gapY   = 26, 46
	lineHeight   = 14
	titleHeight  = 52
	letterWidth  = 8.4
	captionWidth = 6.1
	// maxCaptions keeps a version that is in many channels from making every box tall.
	maxCaptions = 3
)

const style = `<style>
text{font-family:sans-serif;fill:#1b1f24;font-size:13px}.title{font-size:15px;font-weight:bold}
.version{font-weight:bold;text-anchor:middle}.caption{font-size:10px;fill:#57606a;text-anchor:middle}.key{font-size:11px;fill:#57606a}
.node{fill:#eef3f9;stroke:#1d3557}.head{fill:#c9f0df;stroke-width:2}.deprecated{fill:#fde8c8}.missing{fill:#fff;stroke-dasharray:3 3}
.edge{fill:none;stroke:#1d3557;stroke-width:1.3;marker-end:url(#arrow)}.skipRange{stroke:#c1121f;stroke-dasharray:5 3}.skips{stroke:#7b2cbf;stroke-dasharray:2 3}
</style>
<marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto"><path d="M0 0L8 4L0 8z" fill="#1d3557"/></marker>
`

// grid places one channel's nodes.
type grid struct{ top, width, height, columns int }

func (g grid) at(i int) (x, y int) {
	return margin + i%g.columns*(g.width+gapX), g.top + i/g.columns*(g.height+gapY)
}

// SVG gives a picture with a block for each channel.
func SVG(p graph.Package) string {
	var body strings.Builder
	top := 0
	for _, v := range views(p) {
		g := newGrid(v, top+titleHeight+lineHeight)
		fmt.Fprintf(&body, `<text class="title" x="%d" y="%d">%s</text>`+"\n", margin, top+30, escape(p.Name+", channel "+v.title))
		for i, n := range v.nodes {
			g.drawNode(&body, i, n)
		}
		for _, e := range v.edges {
			fmt.Fprintf(&body, `<path class="edge %s" d="%s"/>`+"\n", e.kind, g.route(e))
		}
		_, y := g.at(max(len(v.nodes)-1, 0))
		top = y + g.height + lineHeight
	}
	for i, kind := range []edgeKind{replaces, skipRange, skips} {
		x := margin + i*130
		fmt.Fprintf(&body, `<path class="edge %s" d="M%d %dh36"/><text class="key" x="%d" y="%d">%s</text>`+"\n", kind, x, top+20, x+42, top+24, kind)
	}
	fmt.Fprintf(&body, `<text class="key" x="%d" y="%d">Green: the head. Orange: deprecated. Small print: further channels.</text>`+"\n", margin+390, top+24)
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d">`+"\n%s"+
		`<rect width="100%%" height="100%%" fill="#fff"/>`+"\n%s</svg>\n", pageWidth, top+44, style, body.String())
}

func newGrid(v view, top int) grid {
	const room = pageWidth - 2*margin
	g, widest := grid{top: top}, 60.0
	for _, n := range v.nodes {
		widest = max(widest, float64(len(n.label()))*letterWidth)
		for _, caption := range n.captions() {
			widest = max(widest, float64(len(caption))*captionWidth)
		}
		g.height = max(g.height, 28+len(n.captions())*lineHeight)
	}
	g.width = min(int(widest)+14, room)
	g.columns = (room + gapX) / (g.width + gapX)
	return g
}

func (n node) captions() []string {
	if len(n.alsoIn) <= maxCaptions {
		return n.alsoIn
	}
	return append(n.alsoIn[:maxCaptions-1:maxCaptions-1], fmt.Sprintf("and %d more", len(n.alsoIn)-maxCaptions+1))
}

func (g grid) drawNode(out *strings.Builder, i int, n node) {
	x, y := g.at(i)
	class := "node" + strings.NewReplacer("(", "", ")", "", ",", "").Replace(n.remark())
	fmt.Fprintf(out, `<rect class="%s" x="%d" y="%d" width="%d" height="%d" rx="6"/><text class="version" x="%d" y="%d">%s</text>`,
		class, x, y, g.width, g.height, x+g.width/2, y+19, escape(n.label()))
	for line, caption := range n.captions() {
		fmt.Fprintf(out, `<text class="caption" x="%d" y="%d">%s</text>`, x+g.width/2, y+33+line*lineHeight, escape(caption))
	}
	out.WriteString("\n")
}

// route keeps edges out of the boxes: straight between neighbours, arched within a row, and through the gaps between rows.
func (g grid) route(e edge) string {
	x1, y1 := g.at(e.from)
	x2, y2 := g.at(e.to)
	switch {
	case y1 == y2 && e.to == e.from+1:
		return fmt.Sprintf("M%d %dH%d", x1+g.width, y1+g.height/2, x2)
	case y1 == y2:
		rise := y1 - min(14+4*max(e.to-e.from, e.from-e.to), gapY*2/3)
		return fmt.Sprintf("M%d %dC%[1]d %[3]d %[4]d %[3]d %[4]d %[2]d", x1+g.width*2/3, y1, rise, x2+g.width/3)
	case e.to == e.from+1:
		return fmt.Sprintf("M%d %dh%dV%dH%dV%dH%d", x1+g.width, y1+g.height/2, gapX/2, y1+g.height+8, x2-gapX*2/3, y2+g.height/2, x2)
	}
	// Lanes differ by source, so that edges which share a gap can be told apart.
	lane := 14 + e.from%4*4
	if y2 == y1+g.height+gapY {
		return fmt.Sprintf("M%d %dv%dH%dV%d", x1+g.width/2, y1+g.height, lane, x2+g.width/2, y2)
	}
	return fmt.Sprintf("M%d %dv%dH%dV%dH%dV%d", x1+g.width/2, y1+g.height, lane, x2-gapX/2, y2-gapY+lane, x2+g.width/2, y2)
}

func escape(text string) string {
	return html.EscapeString(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text))
}
