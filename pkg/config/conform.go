package config

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/internal/text"
)

var textType = reflect.TypeFor[encoding.TextUnmarshaler]()

// conform reports, with its line, every place where node does not fit the type t.
// It also unquotes booleans and numbers, which the decoder would refuse.
func conform(node *yaml.Node, t reflect.Type, at string) error {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if node.Tag == "!!null" || t.Kind() == reflect.Interface {
		return nil
	}
	misfit := func(want string) error {
		return fmt.Errorf("line %d: %s must be %s", node.Line, strings.TrimPrefix(orRoot(at), "."), want)
	}
	isText := reflect.PointerTo(t).Implements(textType)
	switch {
	case !isText && (t.Kind() == reflect.Struct || t.Kind() == reflect.Map):
		if node.Kind != yaml.MappingNode {
			return misfit("a mapping of keys to values")
		}
		return conformKeys(node, t, at)
	case t.Kind() == reflect.Slice:
		if node.Kind != yaml.SequenceNode {
			return misfit("a list")
		}
		var errs []error
		for i, item := range node.Content {
			if item.Tag == "!!null" {
				errs = append(errs, fmt.Errorf("line %d: %s[%d] is empty", item.Line, at[1:], i))
			}
			errs = append(errs, conform(item, t.Elem(), fmt.Sprintf("%s[%d]", at, i)))
		}
		return errors.Join(errs...)
	case node.Kind != yaml.ScalarNode:
		return misfit("a single value")
	case t.Kind() == reflect.Bool || isInteger(t):
		node.Tag, node.Style = "", 0
		if err := node.Decode(reflect.New(t).Interface()); err != nil && isInteger(t) {
			return misfit("a whole number")
		} else if err != nil {
			return misfit("true or false")
		}
	case isText:
		if err := node.Decode(reflect.New(t).Interface()); err != nil {
			return fmt.Errorf("line %d: %s: %w", node.Line, at[1:], err)
		}
	}
	return nil
}

func isInteger(t reflect.Type) bool { return t.Kind() == reflect.Int || t.Kind() == reflect.Int64 }

func orRoot(at string) string {
	if at == "" {
		return "the config"
	}
	return at
}

func conformKeys(node *yaml.Node, t reflect.Type, at string) error {
	var errs []error
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		switch {
		case key.Tag == "!!merge":
			merged := []*yaml.Node{value}
			if value.Kind == yaml.SequenceNode {
				merged = value.Content
			}
			for _, source := range merged {
				errs = append(errs, conform(source, t, at))
			}
		case t.Kind() == reflect.Map:
			errs = append(errs, conform(value, t.Elem(), at+"."+key.Value))
		default:
			nearest := slices.MinFunc(keysOf(t), func(a, b reflect.StructField) int {
				return text.Distance(key.Value, a.Tag.Get("yaml")) - text.Distance(key.Value, b.Tag.Get("yaml"))
			})
			if right := nearest.Tag.Get("yaml"); right != key.Value {
				errs = append(errs, fmt.Errorf("line %d: unknown key %q; the nearest is %q",
					key.Line, (at + "." + key.Value)[1:], (at + "." + right)[1:]))
				continue
			}
			errs = append(errs, conform(value, nearest.Type, at+"."+key.Value))
		}
	}
	return errors.Join(errs...)
}

func keysOf(t reflect.Type) []reflect.StructField {
	return slices.DeleteFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool { return !f.IsExported() })
}
