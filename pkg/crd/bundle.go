package crd

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/agones-operator/agones-olm/pkg/internal/yamldoc"
)

const keepKey = "helm.sh/resource-policy"

// keywords are the keys that the API server knows in a schema.
var keywords = func() map[string]bool {
	known := map[string]bool{}
	for field := range reflect.TypeFor[apiextensionsv1.JSONSchemaProps]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		known[name] = true
	}
	return known
}()

// ForBundle parses a rendered CRD, marks it to be kept by Helm, and removes from its schemas the keys that strict
// decoding refuses and any other decoding ignores, such as x-kubernetes-patch-strategy.
// It edits lines, because writing the schemas out again would cost more than the rest of a release.
func ForBundle(text []byte) (CRD, error) {
	c, err := Parse(text)
	if err != nil {
		return CRD{}, err
	}
	e := editor{lines: slices.Collect(bytes.Lines(text))}
	for _, v := range c.versions() {
		e.prune(yamldoc.Get(v, "schema", "openAPIV3Schema"))
	}
	metadata := yamldoc.Get(c.root, "metadata")
	switch annotations := yamldoc.Get(metadata, "annotations"); {
	case yamldoc.Get(annotations, keepKey) != nil:
	case annotations == nil:
		e.insertBefore(metadata.Content[0], "annotations:", "  "+keepKey+": keep")
	case len(annotations.Content) > 0:
		e.insertBefore(annotations.Content[0], keepKey+": keep")
	default:
		e.err = fmt.Errorf("line %d: metadata.annotations is empty", annotations.Line)
	}
	if e.err != nil {
		return CRD{}, fmt.Errorf("CRD %s: %w", c.Name, e.err)
	}
	// The community repositories' yamllint refuses trailing spaces.
	c.Text = make([]byte, 0, len(text)+len(keepKey)*2)
	for _, line := range e.lines {
		if line != nil {
			c.Text = append(append(c.Text, bytes.TrimRight(line, " \r\n")...), '\n')
		}
	}
	return c, nil
}

// editor changes lines without renumbering them.
type editor struct {
	lines [][]byte
	err   error
}

// prune takes a schema, or a list of them.
func (e *editor) prune(schema *yaml.Node) {
	if schema != nil && schema.Kind == yaml.SequenceNode {
		for _, item := range schema.Content {
			e.prune(item)
		}
	}
	for i := 0; isMapping(schema) && i < len(schema.Content); i += 2 {
		key, value := schema.Content[i], schema.Content[i+1]
		switch key.Value {
		case "properties":
			for j := 1; j < len(value.Content); j += 2 {
				e.prune(value.Content[j])
			}
		case "items", "additionalProperties", "allOf", "anyOf", "oneOf", "not":
			e.prune(value)
		}
		if !keywords[key.Value] && key.Tag != "!!merge" {
			e.remove(key)
			schema.Content = slices.Delete(schema.Content, i, i+2)
			i -= 2
		}
	}
}

// remove takes out a key's line, and the lines of its value.
func (e *editor) remove(key *yaml.Node) {
	if !e.startsLine(key) {
		return
	}
	e.lines[key.Line-1] = nil
	for i := key.Line; i < len(e.lines); i++ {
		text := bytes.TrimSpace(e.lines[i])
		inValue := indentOf(e.lines[i]) >= key.Column || indentOf(e.lines[i]) == key.Column-1 && bytes.HasPrefix(text, []byte("- "))
		if len(text) > 0 && text[0] != '#' && !inValue {
			return
		}
		e.lines[i] = nil
	}
}

func (e *editor) insertBefore(key *yaml.Node, lines ...string) {
	if e.startsLine(key) {
		indent := strings.Repeat(" ", key.Column-1)
		e.lines[key.Line-1] = append([]byte(indent+strings.Join(lines, "\n"+indent)+"\n"), e.lines[key.Line-1]...)
	}
}

func (e *editor) startsLine(key *yaml.Node) bool {
	if key.Line <= len(e.lines) && indentOf(e.lines[key.Line-1]) == key.Column-1 {
		return true
	}
	e.err = fmt.Errorf("line %d: %s does not start its line, and only block style can be edited", key.Line, key.Value)
	return false
}

func indentOf(line []byte) int { return len(line) - len(bytes.TrimLeft(line, " ")) }
