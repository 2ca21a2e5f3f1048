// Package chartvalues finds the names of the values that a chart reads, so that a misspelt one can be refused.
// Wherever it cannot tell what is read, it lets everything pass.
package chartvalues

import (
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
)

// Source is all that can read a value.
type Source struct {
	Chart   *helmchart.Chart
	Overlay string
	// Paths name the values that something else reads. All that lies under one of them is known.
	Paths []string
	// CompileSchema gives nil for a chart that has no usable schema.
	CompileSchema func(text []byte) *jsonschema.Schema
}

// Known holds the names of a chart's values.
type Known struct {
	root *name
	// usesTpl says that a value may itself be a template, and mentioned has the words of the chart's own such texts.
	usesTpl   bool
	mentioned words
}

// name is a key in the tree of values.
type name struct {
	children map[string]*name
	// anyChild stands for the keys that a loop or a computed index reaches.
	anyChild *name
	// isFree says that the value is used whole, with whatever keys it has.
	isFree bool
}

func (n *name) child(key string) *name {
	if n.children == nil {
		n.children = map[string]*name{}
	}
	if n.children[key] == nil {
		n.children[key] = &name{}
	}
	return n.children[key]
}

func (n *name) at(path string) *name {
	for key := range strings.FieldsFuncSeq(path, func(c rune) bool { return c == '.' }) {
		n = n.child(key)
	}
	return n
}

// part is the chart, or one use of a subchart.
type part struct {
	chart  *helmchart.Chart
	values *name
	// context is the "." of its templates.
	context *collection
}

// Find reads a chart's templates, defaults, schemas and dependencies. The result holds on to none of them.
func Find(source Source) *Known {
	known := &Known{root: &name{}, mentioned: words{}}
	parts := partsOf(source.Chart, known.root, known.root)
	for _, path := range source.Paths {
		known.root.at(path).isFree = true
	}

	reader := newReader(known)
	reader.readChart(parts, source.Overlay)
	for _, p := range parts {
		p.values.addDefaults(p.chart.Values)
		reader.readSchema(source.CompileSchema(p.chart.Schema), p.values, nil)
		if known.usesTpl {
			known.mentioned.addValue(p.chart.Values)
			for _, file := range p.chart.Files {
				known.mentioned.addText(string(file.Data))
			}
		}
	}
	return known
}

// Tree has every known name, with nil for a value.
func (k *Known) Tree() map[string]any { return k.root.tree() }

func (n *name) tree() map[string]any {
	tree := map[string]any{}
	for key, child := range n.children {
		tree[key] = nil
		if len(child.children) > 0 {
			tree[key] = child.tree()
		}
	}
	return tree
}

// partsOf lists a chart and its subcharts, whether or not they are on.
func partsOf(chart *helmchart.Chart, values, root *name) []part {
	subcharts := &collection{fields: map[string]value{}}
	context := &collection{fields: map[string]value{"Values": {values}, "Subcharts": {subcharts}}, isContext: true}
	parts := []part{{chart, values, context}}

	for _, dependency := range chart.Metadata.Dependencies {
		for condition := range strings.SplitSeq(dependency.Condition, ",") {
			values.at(strings.TrimSpace(condition))
		}
		for _, tag := range dependency.Tags {
			root.child("tags").child(tag)
		}
	}

	for _, subchart := range chart.Dependencies() {
		for _, key := range keysOf(subchart, chart) {
			below := values.child(key)
			below.child("global")
			below.children["global"] = root.child("global") // Helm hands these down
			added := partsOf(subchart, below, root)
			subcharts.fields[key] = value{added[0].context}
			parts = append(parts, added...)
		}
	}
	return parts
}

// keysOf returns the keys under which a parent has a subchart's values.
func keysOf(subchart, parent *helmchart.Chart) []string {
	var keys []string
	for _, dependency := range parent.Metadata.Dependencies {
		switch {
		case dependency.Name != subchart.Name():
		case dependency.Alias == "":
			keys = append(keys, dependency.Name)
		default:
			keys = append(keys, dependency.Alias)
		}
	}
	if keys == nil {
		return []string{subchart.Name()}
	}
	return keys
}

func (n *name) addDefaults(defaults map[string]any) {
	for key, child := range defaults {
		below, _ := child.(map[string]any)
		n.child(key).addDefaults(below)
	}
}

// readSchema takes the schemas above this one, since references may form a loop.
func (r *reader) readSchema(schema *jsonschema.Schema, n *name, above []*jsonschema.Schema) {
	if schema == nil || n.isFree || !r.step() {
		return
	}
	admitsOthers := schema.AdditionalProperties != nil && schema.AdditionalProperties != false
	if admitsOthers || len(schema.PatternProperties) > 0 || slices.Contains(above, schema) {
		n.isFree = true
		return
	}

	above = append(above, schema)
	for key, property := range schema.Properties {
		r.readSchema(property, n.child(key), above)
	}
	for _, same := range slices.Concat(schema.AllOf, schema.AnyOf, schema.OneOf, []*jsonschema.Schema{schema.Ref, schema.Then, schema.Else}) {
		r.readSchema(same, n, above)
	}
}
