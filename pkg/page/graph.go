package page

import (
	"fmt"
	"maps"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/version"
)

// The measures of the picture, in pixels.
const (
	letterWidth = 8
	boxHeight   = 32
	rowHeight   = 44
	gap         = 48
	margin      = 8
)

// graph has a column for each minor. Its newest build is on top, so most paths run along the first row.
type graph struct {
	Width, Height, BoxWidth, BoxHeight int
	Nodes                              []node
}

type node struct {
	Build
	X, Y int
	// Edge is the SVG path to the next build, or empty.
	Edge string
}

func layOut(newestFirst []Build) graph {
	g := graph{BoxHeight: boxHeight}
	columns := map[version.Line][]Build{}
	for _, b := range newestFirst {
		columns[b.Version.Line()] = append(columns[b.Version.Line()], b)
		g.BoxWidth = max(g.BoxWidth, (len(b.Version.String())+3)*letterWidth)
	}

	placed := map[version.Version]node{}
	for column, minor := range slices.SortedFunc(maps.Keys(columns), version.Line.Compare) {
		for row, b := range columns[minor] {
			n := node{Build: b, X: margin + column*(g.BoxWidth+gap), Y: margin + row*rowHeight}
			placed[b.Version] = n
			g.Width, g.Height = n.X+g.BoxWidth+gap, max(g.Height, n.Y+boxHeight+margin)
		}
	}

	for _, b := range newestFirst {
		n := placed[b.Version]
		if b.Next != nil {
			n.Edge = g.curve(n, placed[b.Next.To])
		}
		g.Nodes = append(g.Nodes, n)
	}
	return g
}

// curve leaves a box on its right. It enters the next on its left or, in the same column, on its right.
func (g graph) curve(from, to node) string {
	startX, startY := from.X+g.BoxWidth, from.Y+boxHeight/2
	endX, endY := to.X, to.Y+boxHeight/2
	bendX := endX - gap/2
	if to.X == from.X {
		endX, endY, bendX = startX, endY+boxHeight/4, startX+gap/2
	}
	return fmt.Sprintf("M%d %dC%d %d %d %d %d %d", startX, startY, startX+gap/2, startY, bendX, endY, endX, endY)
}
