package chart

import (
	"bytes"
	"fmt"
	"maps"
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

// telling are the starts of the lines that decide RBAC, related images and hooks. If no profile
// reaches one, some value that nobody has thought of turns on something that the bundle does not cover.
var telling = []string{"kind:", "image:", "apiGroups:", "resources: [", "verbs:", "helm.sh/hook:", `helm.sh/hook":`}

type coverage struct {
	lines   []SourceLine
	reached map[int]bool
	// isLenient passes over lines that tell nothing new, of which other people's charts have many.
	isLenient bool
	takesCRDs bool
}

// markLines returns a copy of the chart in which each telling line reports that it was rendered.
func markLines(adapted fileset.Set, origins map[string]string, s settings) (fileset.Set, *coverage) {
	marked := maps.Clone(adapted)
	c := &coverage{reached: map[int]bool{}, isLenient: s.Driver == secondDriver, takesCRDs: s.TakesCRDs}
	for _, file := range slices.Sorted(maps.Keys(origins)) {
		if !charttree.IsNotes(origins[file]) {
			marked[file] = c.mark(origins[file], string(adapted[file]))
		}
	}
	return marked, c
}

func (c *coverage) mark(template, text string) []byte {
	var out bytes.Buffer
	var before surroundings
	number := 0
	for line := range strings.Lines(text) {
		number++
		before.enter(line)
		rest := strings.TrimLeft(line, ` -"`)

		if c.isTelling(rest, before) {
			// The branches of one "if" mostly spell one image in several ways, so they count as one line.
			isRespelt := c.isLenient && before.afterImage && strings.HasPrefix(rest, "image:")
			if !isRespelt {
				c.lines = append(c.lines, SourceLine{template, number, strings.TrimSpace(line)})
			}
			fmt.Fprintf(&out, "%s{{%s %d}}%s", line[:len(line)-len(rest)], coverFunction, len(c.lines)-1, rest)
			before.afterImage = strings.HasPrefix(rest, "image:")
		} else {
			out.WriteString(line)
			before.afterImage = before.afterImage && strings.HasPrefix(rest, "{{")
		}
		before.leave(line)
	}
	return out.Bytes()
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

func (c *coverage) isTelling(rest string, before surroundings) bool {
	startsSo := slices.ContainsFunc(telling, func(start string) bool { return strings.HasPrefix(rest, start) })
	if !startsSo || before.inAction {
		return false
	}
	goesToBundle := c.takesCRDs && before.inCRD
	namesNothing := c.isLenient && slices.Contains([]string{"kind:", "image:"}, strings.TrimSpace(rest))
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
