package yamldoc

import (
	"encoding/json"
	"errors"
	"reflect"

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
	// Prose names a struct's field of which the caller needs to know only whether it is empty. It may be cut short.
	Prose map[reflect.Type]string
}

// JSON returns node as Kubernetes's tools would convert it.
func JSON(node *yaml.Node) ([]byte, error) {
	var w jsonWriter
	err := w.value(node, nil, "")
	return w.out, err
}

// Convert is JSON for a document that is meant for the given type.
func (d Decoder) Convert(node *yaml.Node, target reflect.Type) ([]byte, []Note, error) {
	w := jsonWriter{shapes: d.Shapes, prose: d.Prose}
	err := w.value(node, target, "the document")
	return w.out, w.notes, err
}

// Decode fills what into points at.
func (d Decoder) Decode(node *yaml.Node, into any) ([]Note, error) {
	data, notes, err := d.Convert(node, reflect.TypeOf(into))
	if err != nil {
		return notes, err
	}

	err = json.Unmarshal(data, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return notes, errorAt(Line(node, mismatch.Field), "%s cannot be %s", mismatch.Field, mismatch.Value)
	}
	if err != nil {
		return notes, errorAt(node.Line, "%v", err)
	}
	return notes, nil
}
