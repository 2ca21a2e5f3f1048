package yamldoc

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const maxNotes = 10_000

// jsonWriter converts nodes to JSON, and notes their quirks on the way.
type jsonWriter struct {
	shapes map[reflect.Type]reflect.Type
	prose  map[reflect.Type]string
	out    []byte
	notes  []Note
}

func (w *jsonWriter) note(n Note) {
	if len(w.notes) < maxNotes {
		w.notes = append(w.notes, n)
	}
}

func (w *jsonWriter) value(node *yaml.Node, target reflect.Type, name string) error {
	node = resolved(node)
	if node.Tag == "!!null" {
		w.out = append(w.out, "null"...)
		return nil
	}
	want := w.shapeFor(target, node)
	if want.kind != 0 && want.kind != node.Kind {
		return errorAt(node.Line, "%s must be %s, not %s", name, kindNames[want.kind], kindNames[node.Kind])
	}
	switch node.Kind {
	case yaml.MappingNode:
		return w.mapping(node, want)
	case yaml.SequenceNode:
		return w.list(node, want, name)
	default:
		return w.scalar(node, want, name)
	}
}

func (w *jsonWriter) list(node *yaml.Node, want *shape, name string) error {
	w.out = append(w.out, '[')
	for _, item := range node.Content {
		w.separate('[')
		if err := w.value(item, want.elem, "each item of "+name); err != nil {
			return err
		}
	}
	w.out = append(w.out, ']')
	return nil
}

func (w *jsonWriter) mapping(node *yaml.Node, want *shape) error {
	pairs := merged(node)
	overrides := slices.ContainsFunc(node.Content, isMerge)

	// Of a key that is given twice, the last counts.
	keys := make([]string, 0, 8)
	last := map[string]int{}
	for i := 0; i < len(pairs); i += 2 {
		key, err := w.key(resolved(pairs[i]))
		if err != nil {
			return err
		}
		if _, repeated := last[key]; repeated && !overrides {
			w.note(Note{Quirk: RepeatedKey, Node: pairs[i], Text: key})
		}
		last[key] = len(keys)
		keys = append(keys, key)
	}

	w.out = append(w.out, '{')
	for i, key := range keys {
		if last[key] != i {
			continue
		}
		target, known := want.member(key)
		if !known {
			w.note(Note{Quirk: UnknownKey, Node: pairs[2*i], Text: key, Known: want.names})
		}
		w.separate('{')
		w.out = appendString(w.out, key)
		w.out = append(w.out, ':')
		if value := pairs[2*i+1]; key != "" && w.prose[want.of] == key && isSentence(value) {
			w.out = append(w.out, `"..."`...)
		} else if err := w.value(value, target, key); err != nil {
			return err
		}
	}
	w.out = append(w.out, '}')
	return nil
}

// isSentence reports whether no version of YAML reads a node as anything but text.
func isSentence(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.Tag == "!!str" && strings.Contains(node.Value, " ")
}

func (w *jsonWriter) key(node *yaml.Node) (string, error) {
	if node.Kind != yaml.ScalarNode || node.Tag == "!!null" {
		return "", errorAt(node.Line, "a key must be text; if this is a template, render it first")
	}
	value, bare, err := scalarValue(node)
	if !bare || err != nil {
		return node.Value, err
	}
	read := asText(value)
	if read != node.Value {
		w.note(Note{Quirk: BareKey, Node: node, Text: node.Value, Read: read})
	}
	return read, nil
}

func (w *jsonWriter) scalar(node *yaml.Node, want *shape, name string) error {
	value, bare, err := scalarValue(node)
	if err != nil {
		return err
	}

	_, isBool := value.(bool)
	isNumber := bare && !isBool
	switch {
	case want.scalar == boolScalar && !isBool, want.scalar == numberScalar && !isNumber:
		return errorAt(node.Line, "%s must be %s, not %q", name, want.scalar, node.Value)
	case bare && want.scalar == textScalar:
		w.note(Note{Quirk: BareText, Node: node, Text: node.Value, Read: asText(value)})
		w.out = appendString(w.out, node.Value)
	case value == nil:
		w.out = appendString(w.out, node.Value)
	default:
		literal, err := json.Marshal(value)
		if err != nil {
			return errorAt(node.Line, "%s has no form in JSON; quote it", node.Value)
		}
		w.out = append(w.out, literal...)
	}
	return nil
}

func (w *jsonWriter) separate(opener byte) {
	if w.out[len(w.out)-1] != opener {
		w.out = append(w.out, ',')
	}
}
