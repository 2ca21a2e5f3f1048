package yamldoc

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"
)

// Quirk is a way in which a document can be read although it is not quite right.
type Quirk int

// The quirks that a Decoder notes.
const (
	// BareText is a number or boolean where text is wanted. It is decoded as it is spelt, so 1.60 stays 1.60.
	BareText Quirk = iota
	// BareKey is a key that YAML 1.1 does not read as it is spelt, such as y or on.
	BareKey
	UnknownKey
	RepeatedKey
)

// Note places a Quirk.
type Note struct {
	Quirk Quirk
	Node  *yaml.Node
	// Text is the key or value as it is spelt, and Read is what Kubernetes's tools make of a bare one.
	Text, Read string
	// Known lists the keys that are allowed where an unknown one stands.
	Known []string
}

// Decoder fills structs that have json tags, reading scalars as Kubernetes does: by YAML 1.1.
type Decoder struct {
	// Shapes maps a type that decodes itself to the type that it then follows, so that notes reach inside.
	Shapes map[reflect.Type]reflect.Type
}

// JSON returns node as Kubernetes's tools would convert it.
func JSON(node *yaml.Node) ([]byte, error) {
	var w jsonWriter
	err := w.value(node, nil, "")
	return w.out, err
}

// Convert is JSON for a document that is meant for the given type.
func (d Decoder) Convert(node *yaml.Node, target reflect.Type) ([]byte, []Note, error) {
	w := jsonWriter{shapes: d.Shapes}
	err := w.value(node, target, "the document")
	return w.out, w.notes, err
}

// Decode fills what into points at.
func (d Decoder) Decode(node *yaml.Node, into any) ([]Note, error) {
	data, notes, err := d.Convert(node, reflect.TypeOf(into))
	if err != nil {
		return notes, err
	}
	var mismatch *json.UnmarshalTypeError
	if err = json.Unmarshal(data, into); errors.As(err, &mismatch) {
		return notes, errorAt(Line(node, mismatch.Field), "%s cannot be %s", mismatch.Field, mismatch.Value)
	} else if err != nil {
		return notes, errorAt(node.Line, "%v", err)
	}
	return notes, nil
}

const maxNotes = 10_000

type jsonWriter struct {
	shapes map[reflect.Type]reflect.Type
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
		w.out = append(w.out, '[')
		for _, item := range node.Content {
			w.separate('[')
			if err := w.value(item, want.elem, "each item of "+name); err != nil {
				return err
			}
		}
		w.out = append(w.out, ']')
		return nil
	default:
		return w.scalar(node, want, name)
	}
}

func (w *jsonWriter) mapping(node *yaml.Node, want *shape) error {
	pairs, overrides := merged(node), slices.ContainsFunc(node.Content, isMerge)
	keys, last := make([]string, 0, 8), map[string]int{}
	for i := 0; i < len(pairs); i += 2 {
		key, err := w.key(resolved(pairs[i]))
		if err != nil {
			return err
		}
		if _, repeated := last[key]; repeated && !overrides {
			w.note(Note{Quirk: RepeatedKey, Node: pairs[i], Text: key})
		}
		keys, last[key] = append(keys, key), i/2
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
		w.out = append(appendString(w.out, key), ':')
		if err := w.value(pairs[2*i+1], target, key); err != nil {
			return err
		}
	}
	w.out = append(w.out, '}')
	return nil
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
	_, isBool := value.(bool)
	switch {
	case err != nil:
		return err
	case want.scalar == boolScalar && !isBool, want.scalar == numberScalar && (!bare || isBool):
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
