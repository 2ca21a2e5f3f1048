package chart

import (
	"bytes"
	"fmt"
	"maps"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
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
}

// markLines returns a copy of the chart in which each telling line reports that it was rendered.
func markLines(adapted fileset.Set, templates map[string]string) (fileset.Set, *coverage) {
	original := map[string]string{}
	for name, hidden := range templates {
		original[hidden] = name
	}

	marked := maps.Clone(adapted)
	c := &coverage{reached: map[int]bool{}}
	for _, file := range adapted.Names() {
		template, isUpstream := strings.CutPrefix(file, templatesDir+upstreamDir)
		if !isUpstream {
			continue
		}
		if name, renamed := original[upstreamDir+template]; renamed {
			template = name
		}
		marked[file] = c.mark(template, string(adapted[file]))
	}
	return marked, c
}

func (c *coverage) mark(template, text string) []byte {
	var out bytes.Buffer
	number, inAction := 0, false
	for line := range strings.Lines(text) {
		number++
		rest := strings.TrimLeft(line, ` -"`)
		for _, start := range telling {
			if !inAction && strings.HasPrefix(rest, start) {
				fmt.Fprintf(&out, "%s{{%s %d}}", line[:len(line)-len(rest)], coverFunction, len(c.lines))
				c.lines = append(c.lines, SourceLine{template, number, strings.TrimSpace(line)})
				line = rest
			}
		}
		out.WriteString(line)
		if opens, closes := strings.LastIndex(line, "{{"), strings.LastIndex(line, "}}"); opens != closes {
			inAction = opens > closes
		}
	}
	return out.Bytes()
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
