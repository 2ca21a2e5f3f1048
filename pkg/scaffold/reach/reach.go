// Package reach reads a chart's templates, and works out which values would lead a render to a given line.
//
// It follows conditions, variables and includes, and guesses at what it cannot follow. So its answers are only
// proposals, for a real render to confirm.
package reach

import (
	"slices"
	"strings"
	"text/template/parse"

	"github.com/agones-operator/agones-olm/pkg/charttree"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
)

// Placeholder is the text that a proposal gives a value which must not be empty.
const Placeholder = "example"

// Map holds the conditions of every piece of a chart's templates.
type Map struct {
	// Passages has each piece of text once for every way that leads to it, in the order of the files.
	Passages []Passage
	traps    []trap
	// read has the paths of the values that each template reads, by the template's name.
	read map[string][][]string
	// compared has the constants that the value at a dotted path is compared with.
	compared map[string][]any
}

// Passage is text that a template writes under some conditions.
type Passage struct {
	Template            string
	FirstLine, LastLine int
	Text                string
	conditions          []term
}

// trap is a call of fail or required.
type trap struct {
	template   string
	line       int
	conditions []term
	// required is what must not be empty. fail has none.
	required []term
}

// definition is a parsed template, with the file that it is in.
type definition struct {
	tree       *parse.Tree
	file, text string
}

// New reads an unpacked chart.
func New(files fileset.Set, parts []charttree.Part) (*Map, error) {
	w := &walker{
		Map:      &Map{read: map[string][][]string{}, compared: map[string][]any{}},
		defined:  map[string]definition{},
		included: map[string]*inclusion{},
	}
	// A chart's definitions beat those of its subcharts.
	for _, part := range slices.Backward(parts) {
		for _, file := range part.Templates(files) {
			text := string(files[file])
			trees, err := charttree.Parse(file, text)
			if err != nil {
				return nil, err
			}
			for _, tree := range trees {
				w.defined[tree.Name] = definition{tree, file, text}
			}
		}
	}

	for _, part := range parts {
		var switches []term
		for _, path := range part.Switches {
			switches = append(switches, reference{fields: append([]string{"Values"}, strings.Split(path, ".")...)})
		}
		for _, file := range part.Templates(files) {
			if !charttree.IsPartial(file) && !part.IsLibrary() {
				w.walkDefinition(w.defined[file], reference{scope: part.Scope}, switches)
			}
		}
	}
	return w.Map, nil
}

// Read returns the dotted paths of the values that a template reads.
func (m *Map) Read(template string) []string {
	var paths []string
	for _, path := range m.read[template] {
		paths = append(paths, strings.Join(path, "."))
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// WaysTo proposes changes to the current values under which a passage is written, smallest first.
func (m *Map) WaysTo(p Passage, current config.Values) []Change {
	return m.solver(current).all(p.conditions, true)
}

// WaysAround proposes changes to the current values under which a line no longer refuses them.
func (m *Map) WaysAround(template string, line int, current config.Values) []Change {
	var ways []Change
	for _, t := range m.traps {
		if t.template != template || t.line != line {
			continue
		}
		ways = append(ways, m.solver(current).any(t.required, true)...)
		for _, condition := range slices.Backward(t.conditions) {
			ways = append(ways, m.solver(current).solve(condition, false)...)
		}
	}
	return distinct(slices.DeleteFunc(ways, Change.IsZero))
}
