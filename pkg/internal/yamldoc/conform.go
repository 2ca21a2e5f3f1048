package yamldoc

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/internal/text"
)

const (
	// maxKeys is low because the decoder compares each key of a mapping with every other.
	maxKeys = 5000
	// maxProblems keeps an alias that repeats one mistake from filling the screen.
	maxProblems = 30
)

// Format describes one of this tool's own files, whose type has yaml tags.
type Format struct {
	// Name is what errors call the whole file.
	Name string
	// Version is the one formatVersion that is read.
	Version int
	Type    reflect.Type
}

// RequireVersion refuses a mapping that has no formatVersion.
func (f Format) RequireVersion(root *yaml.Node) error {
	if root.Kind == yaml.MappingNode && Get(root, "formatVersion") == nil {
		return fmt.Errorf("formatVersion is missing: add \"formatVersion: %d\"", f.Version)
	}
	return nil
}

// Conform reports, with its line, every place where root does not fit the format.
// It also unquotes booleans and numbers, which the decoder would refuse.
func (f Format) Conform(root *yaml.Node) error {
	// A newer format's keys would all look misspelt, so this comes first.
	if err := f.checkVersion(Get(root, "formatVersion")); err != nil {
		return err
	}

	c := conformer{name: f.Name}
	c.value(root, f.Type, "")
	if len(c.problems) == maxProblems {
		c.problems = append(c.problems, errors.New("there may be more problems after these"))
	}
	return errors.Join(c.problems...)
}

func (f Format) checkVersion(node *yaml.Node) error {
	if node == nil || node.Value == strconv.Itoa(f.Version) {
		return nil
	}
	if number, err := strconv.Atoi(node.Value); err == nil && number > f.Version {
		return errorAt(node.Line, "formatVersion is %d, and this tool reads %d: upgrade agones-olm", number, f.Version)
	}
	return errorAt(node.Line, "formatVersion must be %d", f.Version)
}

// IsText reports whether a value of the type is written as one scalar, which the type itself reads.
func IsText(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

// Keys returns the fields of a struct that a file can set.
func Keys(t reflect.Type) []reflect.StructField {
	return slices.DeleteFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool { return !f.IsExported() })
}

// Key returns the field of a struct that a key sets.
func Key(t reflect.Type, key string) (field reflect.StructField, known bool) {
	for field := range t.Fields() {
		if field.IsExported() && field.Tag.Get("yaml") == key {
			return field, true
		}
	}
	return reflect.StructField{}, false
}

type conformer struct {
	name     string
	problems []error
}

func (c *conformer) report(node *yaml.Node, format string, args ...any) {
	if len(c.problems) < maxProblems {
		c.problems = append(c.problems, errorAt(node.Line, format, args...))
	}
}

func (c *conformer) misfit(node *yaml.Node, path, want string) {
	c.report(node, "%s must be %s", cmp.Or(path, c.name), want)
}

func (c *conformer) value(node *yaml.Node, t reflect.Type, path string) {
	node = resolved(node)
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}

	switch kind := t.Kind(); {
	case node.Tag == "!!null", len(c.problems) == maxProblems:
	case kind == reflect.Interface:
		c.untyped(node, path)
	case IsText(t):
		c.scalar(node, t, path)
	case kind == reflect.Struct, kind == reflect.Map:
		c.mapping(node, t, path)
	case kind == reflect.Slice:
		c.list(node, t.Elem(), path)
	default:
		c.scalar(node, t, path)
	}
}

// untyped checks the mappings in a tree that may have any shape.
func (c *conformer) untyped(node *yaml.Node, path string) {
	switch node.Kind {
	case yaml.MappingNode:
		c.mapping(node, reflect.TypeFor[map[string]any](), path)
	case yaml.SequenceNode:
		for i, item := range node.Content {
			c.untyped(resolved(item), fmt.Sprintf("%s[%d]", path, i))
		}
	}
}

func (c *conformer) scalar(node *yaml.Node, t reflect.Type, path string) {
	if node.Kind != yaml.ScalarNode {
		c.misfit(node, path, "a single value")
		return
	}

	isBool, isInteger := t.Kind() == reflect.Bool, t.Kind() == reflect.Int || t.Kind() == reflect.Int64
	if isBool || isInteger {
		node.Tag, node.Style = "", 0
	}

	switch err := node.Decode(reflect.New(t).Interface()); {
	case err == nil:
	case isBool:
		c.misfit(node, path, "true or false")
	case isInteger:
		c.misfit(node, path, "a whole number")
	case t == reflect.TypeFor[time.Time]():
		c.misfit(node, path, "a time such as 2026-08-12T19:24:46Z")
	default:
		c.report(node, "%s: %v", path, err)
	}
}

func (c *conformer) list(node *yaml.Node, itemType reflect.Type, path string) {
	if node.Kind != yaml.SequenceNode {
		c.misfit(node, path, "a list")
		return
	}

	for i, item := range node.Content {
		itemPath := fmt.Sprintf("%s[%d]", path, i)
		if resolved(item).Tag == "!!null" {
			c.report(item, "%s is empty", itemPath)
		}
		c.value(item, itemType, itemPath)
	}
}

func (c *conformer) mapping(node *yaml.Node, t reflect.Type, path string) {
	if node.Kind != yaml.MappingNode {
		c.misfit(node, path, "a mapping of keys to values")
		return
	}
	if len(node.Content)/2 > maxKeys {
		c.report(node, "%s has more than the limit of %d keys", cmp.Or(path, c.name), maxKeys)
		return
	}

	seen := map[string]*yaml.Node{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := resolved(pair[0]), pair[1]
		earlier := seen[key.Value]
		seen[key.Value] = key

		switch {
		case key.Kind != yaml.ScalarNode:
			c.report(key, "a key must be text; if this is a template, render it first")
		case earlier != nil:
			c.report(key, "%q already defined at line %d", key.Value, earlier.Line)
		case isMerge(key) && value.Kind == yaml.SequenceNode:
			for _, source := range value.Content {
				c.value(source, t, path)
			}
		case isMerge(key):
			c.value(value, t, path)
		case t.Kind() == reflect.Map:
			c.value(value, t.Elem(), under(path, key.Value))
		default:
			c.field(key, value, t, path)
		}
	}
}

func (c *conformer) field(key, value *yaml.Node, t reflect.Type, path string) {
	if field, known := Key(t, key.Value); known {
		c.value(value, field.Type, under(path, key.Value))
		return
	}

	nearest := slices.MinFunc(Keys(t), func(a, b reflect.StructField) int {
		return text.Distance(key.Value, a.Tag.Get("yaml")) - text.Distance(key.Value, b.Tag.Get("yaml"))
	})
	c.report(key, "unknown key %q; the nearest is %q", under(path, key.Value), under(path, nearest.Tag.Get("yaml")))
}

func under(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}
