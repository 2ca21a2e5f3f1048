// Package branch analyzes the branches of a chart's templates, to work out which values would lead a render to a given line.
//
// It follows conditions, variables and includes, and guesses at what it cannot follow. So its answers are only
// proposals, for a real render to confirm.
package branch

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

// Analysis holds the conditions of every piece of a chart's templates.
type Analysis struct {
	// Blocks has each piece of text once for every way that leads to it, in the order of the files.
	Blocks []Block
	guards []guard
	// read has the paths of the values that each template reads, by the template's name.
	read map[string][][]string
	// compared has the constants that the value at a dotted path is compared with.
	compared map[string][]any
}

// Block is text that a template writes under some conditions.
type Block struct {
	Template            string
	FirstLine, LastLine int
	Text                string
	conditions          []term
}

// guard is a call of fail or required.
type guard struct {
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

// Analyze reads an unpacked chart.
func Analyze(files fileset.Set, parts []charttree.Part) (*Analysis, error) {
	w := &walker{
		Analysis: &Analysis{read: map[string][][]string{}, compared: map[string][]any{}},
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
	return w.Analysis, nil
}

// Read returns the dotted paths of the values that a template reads.
func (a *Analysis) Read(template string) []string {
	var paths []string
	for _, path := range a.read[template] {
		paths = append(paths, strings.Join(path, "."))
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// WaysTo proposes changes to the current values under which a block is written, smallest first.
func (a *Analysis) WaysTo(b Block, current config.Values) []Change {
	return a.solver(current).all(b.conditions, true)
}

// WaysAround proposes changes to the current values under which a line no longer refuses them.
func (a *Analysis) WaysAround(template string, line int, current config.Values) []Change {
	var ways []Change
	for _, t := range a.guards {
		if t.template != template || t.line != line {
			continue
		}
		ways = append(ways, a.solver(current).any(t.required, true)...)
		for _, condition := range slices.Backward(t.conditions) {
			ways = append(ways, a.solver(current).solve(condition, false)...)
		}
	}
	return distinct(slices.DeleteFunc(ways, Change.IsZero))
}
