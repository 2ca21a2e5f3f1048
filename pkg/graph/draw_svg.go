package graph

import (
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/text"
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

// SVG gives a picture with a block for each channel.
func SVG(p Package) string {
	var body strings.Builder
	top := 0
	for _, v := range views(p) {
		top = drawView(&body, text.Line(p.Name), v, top)
	}
	height := drawLegend(&body, top)

	var out strings.Builder
	fmt.Fprintf(&out, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d">`+"\n", pageWidth, height)
	out.WriteString(style)
	out.WriteString(`<rect width="100%" height="100%" fill="#fff"/>` + "\n")
	out.WriteString(body.String())
	out.WriteString("</svg>\n")
	return out.String()
}

// drawView returns where the next block may start.
func drawView(out *strings.Builder, pkg string, v view, top int) int {
	drawText(out, "title", margin, top+30, pkg+", channel "+v.title)
	out.WriteString("\n")

	g := newGrid(v, top+titleHeight+lineHeight)
	for i, n := range v.nodes {
		g.drawNode(out, i, n)
	}
	for _, e := range v.edges {
		fmt.Fprintf(out, `<path class="edge %s" d="%s"/>`+"\n", e.kind, g.route(e))
	}

	_, lastRow := g.at(max(len(v.nodes)-1, 0))
	return lastRow + g.height + lineHeight
}

// drawLegend returns where the picture ends.
func drawLegend(out *strings.Builder, top int) int {
	x := margin
	for _, kind := range []edgeKind{replaces, skipRange, skips} {
		fmt.Fprintf(out, `<path class="edge %s" d="M%d %dh36"/>`, kind, x, top+20)
		drawText(out, "key", x+42, top+24, string(kind))
		out.WriteString("\n")
		x += 130
	}

	drawText(out, "key", x, top+24, "Green: the head. Orange: deprecated. Small print: further channels.")
	out.WriteString("\n")
	return top + 44
}

func drawText(out *strings.Builder, class string, x, y int, content string) {
	fmt.Fprintf(out, `<text class="%s" x="%d" y="%d">%s</text>`, class, x, y, html.EscapeString(content))
}

// grid places one channel's nodes, in boxes of one size.
type grid struct{ top, width, height, columns int }

func newGrid(v view, top int) grid {
	widest, height := 60.0, 0
	for _, n := range v.nodes {
		widest = max(widest, float64(len(n.label()))*letterWidth)
		for _, caption := range n.captions() {
			widest = max(widest, float64(len(caption))*captionWidth)
		}
		height = max(height, 28+len(n.captions())*lineHeight)
	}

	const room = pageWidth - 2*margin
	width := min(int(widest)+14, room)
	return grid{top: top, width: width, height: height, columns: (room + gapX) / (width + gapX)}
}

// at returns the top left corner of a node's box.
func (g grid) at(i int) (x, y int) {
	row, column := i/g.columns, i%g.columns
	return margin + column*(g.width+gapX), g.top + row*(g.height+gapY)
}

func (n node) captions() []string {
	if len(n.alsoIn) <= maxCaptions {
		return n.alsoIn
	}

	shown := slices.Clone(n.alsoIn[:maxCaptions-1])
	return append(shown, fmt.Sprintf("and %d more", len(n.alsoIn)-len(shown)))
}

func (g grid) drawNode(out *strings.Builder, i int, n node) {
	x, y := g.at(i)
	classes := append([]string{"node"}, n.states()...)
	fmt.Fprintf(out, `<rect class="%s" x="%d" y="%d" width="%d" height="%d" rx="6"/>`,
		strings.Join(classes, " "), x, y, g.width, g.height)

	centre := x + g.width/2
	drawText(out, "version", centre, y+19, n.label())
	for line, caption := range n.captions() {
		drawText(out, "caption", centre, y+33+line*lineHeight, caption)
	}
	out.WriteString("\n")
}

// route keeps edges out of the boxes: straight between neighbours, arched within a row, and through the gaps between rows.
func (g grid) route(e edge) string {
	x1, y1 := g.at(e.from)
	x2, y2 := g.at(e.to)
	sameRow, neighbours := y1 == y2, e.to == e.from+1

	switch {
	case sameRow && neighbours:
		return fmt.Sprintf("M%d %dH%d", x1+g.width, y1+g.height/2, x2)
	case sameRow:
		distance := max(e.to-e.from, e.from-e.to)
		rise := y1 - min(14+4*distance, gapY*2/3)
		return fmt.Sprintf("M%d %dC%[1]d %[3]d %[4]d %[3]d %[4]d %[2]d", x1+g.width*2/3, y1, rise, x2+g.width/3)
	case neighbours:
		return fmt.Sprintf("M%d %dh%dV%dH%dV%dH%d", x1+g.width, y1+g.height/2, gapX/2, y1+g.height+8, x2-gapX*2/3, y2+g.height/2, x2)
	}

	// Lanes differ by source, so that edges which share a gap can be told apart.
	lane := 14 + e.from%4*4
	if y2 == y1+g.height+gapY {
		return fmt.Sprintf("M%d %dv%dH%dV%d", x1+g.width/2, y1+g.height, lane, x2+g.width/2, y2)
	}
	return fmt.Sprintf("M%d %dv%dH%dV%dH%dV%d", x1+g.width/2, y1+g.height, lane, x2-gapX/2, y2-gapY+lane, x2+g.width/2, y2)
}
