package yamldoc

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// shape is what encoding/json accepts for a Go type. The zero shape accepts anything.
type shape struct {
	kind   yaml.Kind
	scalar string
	elem   reflect.Type
	of     reflect.Type
	fields map[string]reflect.Type
	names  []string
}

const (
	textScalar   = "text"
	boolScalar   = "true or false"
	numberScalar = "a number"
)

var (
	kindNames = map[yaml.Kind]string{yaml.MappingNode: "a mapping", yaml.SequenceNode: "a list", yaml.ScalarNode: "a single value"}
	anything  = &shape{}
	shapes    sync.Map
)

func (w *jsonWriter) shapeFor(target reflect.Type, node *yaml.Node) *shape {
	if target == nil {
		return anything
	}
	for target.Kind() == reflect.Pointer {
		target = target.Elem()
	}
	want := shapeOf(target)
	if want == anything {
		// Such a type may take several forms, of which the stand-in describes one.
		if standIn, ok := w.shapes[target]; ok && shapeOf(standIn).kind == node.Kind {
			return shapeOf(standIn)
		}
	}
	return want
}

func shapeOf(t reflect.Type) *shape {
	if known, ok := shapes.Load(t); ok {
		return known.(*shape)
	}
	s := anything
	switch kind := t.Kind(); {
	case reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()):
		// It decodes itself, from any form.
	case kind == reflect.String:
		s = &shape{kind: yaml.ScalarNode, scalar: textScalar}
	case kind == reflect.Bool:
		s = &shape{kind: yaml.ScalarNode, scalar: boolScalar}
	case kind >= reflect.Int && kind <= reflect.Float64:
		s = &shape{kind: yaml.ScalarNode, scalar: numberScalar}
	case kind == reflect.Slice && t.Elem().Kind() != reflect.Uint8:
		s = &shape{kind: yaml.SequenceNode, elem: t.Elem()}
	case kind == reflect.Map:
		s = &shape{kind: yaml.MappingNode, elem: t.Elem()}
	case kind == reflect.Struct:
		s = &shape{kind: yaml.MappingNode, of: t, fields: fieldsOf(t)}
		s.names = slices.Sorted(maps.Keys(s.fields))
	}
	shapes.Store(t, s)
	return s
}

func fieldsOf(t reflect.Type) map[string]reflect.Type {
	promoted, own := map[string]reflect.Type{}, map[string]reflect.Type{}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Anonymous && name == "" && field.Type.Kind() == reflect.Struct:
			maps.Copy(promoted, fieldsOf(field.Type))
		case field.IsExported() && name != "-":
			own[cmp.Or(name, field.Name)] = field.Type
		}
	}
	maps.Copy(promoted, own)
	return promoted
}

// member returns the type of the value at key. Like encoding/json, it overlooks case.
func (s *shape) member(key string) (target reflect.Type, known bool) {
	if s.fields == nil {
		return s.elem, true
	}
	if exact, found := s.fields[key]; found {
		return exact, true
	}
	for _, name := range s.names {
		if strings.EqualFold(name, key) {
			return s.fields[name], true
		}
	}
	return nil, false
}
