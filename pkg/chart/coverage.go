package chart

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/charttree"
	"github.com/agones-operator/agones-olm/pkg/fileset"
)

// SourceLine is a line of an upstream template.
type SourceLine struct {
	Template string
	Line     int
	Text     string
}

const coverFunction = "olmReached"

// coveragePoints are the starts of the lines that decide RBAC, related images and hooks. If no profile
// reaches one, some value that nobody has thought of turns on something that the bundle does not cover.
var coveragePoints = []string{"kind:", "image:", "apiGroups:", "resources: [", "verbs:", "helm.sh/hook:", `helm.sh/hook":`}

type coverage struct {
	// sources are the chart's files as upstream's lines are quoted from.
	sources     fileset.Set
	rendersCRDs bool

	lines   []SourceLine
	reached map[int]bool
}

func newCoverage(sources fileset.Set, rendersCRDs bool) *coverage {
	return &coverage{sources: sources, rendersCRDs: rendersCRDs, reached: map[int]bool{}}
}

// mark returns a template in which each coverage point reports that it was rendered.
func (c *coverage) mark(file, text string) string {
	if charttree.IsNotes(file) {
		return text
	}

	source := strings.Split(string(c.sources[file]), "\n")
	var out strings.Builder
	var before surroundings
	number := 0
	for line := range strings.Lines(text) {
		number++
		before.enter(line)

		rest := strings.TrimLeft(line, ` -"`)
		if c.isCoveragePoint(rest, before) {
			// The branches of one "if" mostly spell one image in several ways, so they count as one line.
			isRespelt := before.afterImage && strings.HasPrefix(rest, "image:")
			if !isRespelt {
				c.lines = append(c.lines, SourceLine{charttree.NameOf(file), number, strings.Clone(strings.TrimSpace(source[number-1]))})
			}
			fmt.Fprintf(&out, "%s{{%s %d}}%s", line[:len(line)-len(rest)], coverFunction, len(c.lines)-1, rest)
			before.afterImage = strings.HasPrefix(rest, "image:")
		} else {
			out.WriteString(line)
			before.afterImage = before.afterImage && strings.HasPrefix(rest, "{{")
		}
		before.leave(line)
	}
	return out.String()
}

// surroundings is what the lines so far say of the next.
type surroundings struct{ inAction, inCRD, afterImage bool }

func (s *surroundings) enter(line string) {
	if strings.HasPrefix(line, "kind:") || strings.HasPrefix(line, "---") {
		s.inCRD = strings.Contains(line, crdKind)
	}
}

func (s *surroundings) leave(line string) {
	if opens, closes := strings.LastIndex(line, "{{"), strings.LastIndex(line, "}}"); opens != closes {
		s.inAction = opens > closes
	}
}

func (c *coverage) isCoveragePoint(rest string, before surroundings) bool {
	startsSo := slices.ContainsFunc(coveragePoints, func(start string) bool { return strings.HasPrefix(rest, start) })
	if !startsSo || before.inAction {
		return false
	}
	goesToBundle := c.rendersCRDs && before.inCRD
	namesNothing := slices.Contains([]string{"kind:", "image:"}, strings.TrimSpace(rest))
	return !goesToBundle && !namesNothing
}

func (c *coverage) reach(index int) string {
	c.reached[index] = true
	return ""
}

func (c *coverage) unreached() []SourceLine {
	var lines []SourceLine
	for i, line := range c.lines {
		if !c.reached[i] {
			lines = append(lines, line)
		}
	}
	return lines
}
