package yamldoc

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/text"
)

const (
	// maxKeys is low because the decoder compares each key of a mapping with every other.
	maxKeys = 5000
	// maxProblems keeps an alias that repeats one mistake from filling the screen.
	maxProblems = 30
)

// conformer walks a document beside its Go type.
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

// untyped checks a tree that may have any shape, such as chart values.
func (c *conformer) untyped(node *yaml.Node, path string) {
	switch node.Kind {
	case yaml.MappingNode:
		c.mapping(node, reflect.TypeFor[map[string]any](), path)
	case yaml.SequenceNode:
		for i, item := range node.Content {
			c.untyped(resolved(item), fmt.Sprintf("%s[%d]", path, i))
		}
	default:
		if err := retagForHelm(node); err != nil {
			c.report(node, "%s: %v", path, err)
		}
	}
}

func (c *conformer) scalar(node *yaml.Node, t reflect.Type, path string) {
	if node.Kind != yaml.ScalarNode {
		c.misfit(node, path, "a single value")
		return
	}

	// want stays empty for a type whose own error says enough.
	want := ""
	switch {
	case t.Kind() == reflect.Bool:
		want = "true or false"
		unquote(node)
	case t.Kind() == reflect.Int, t.Kind() == reflect.Int64:
		want = "a whole number"
		unquote(node)
	case t == reflect.TypeFor[time.Time]():
		want = "a time such as 2026-08-12T19:24:46Z"
		node.Value = strings.Replace(node.Value, " ", "T", 1) // Python's YAML writer puts a space there
		unquote(node)
	}

	switch err := node.Decode(reflect.New(t).Interface()); {
	case err == nil:
	case want != "":
		c.misfit(node, path, want)
	default:
		c.report(node, "%s: %v", path, err)
	}
}

func unquote(node *yaml.Node) { node.Tag, node.Style = "", 0 }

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
			// JSON has only text for keys. The node is replaced because an alias may share it.
			pair[0] = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: key.Value, Line: key.Line}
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
