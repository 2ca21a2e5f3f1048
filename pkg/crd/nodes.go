package crd

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

func isMapping(node *yaml.Node) bool { return node != nil && node.Kind == yaml.MappingNode }

// scalar returns the text at a path of keys, or nothing.
func scalar(node *yaml.Node, keys ...string) string {
	if found := yamldoc.Get(node, keys...); found != nil {
		return found.Value
	}
	return ""
}

func itemsOf(list *yaml.Node) []*yaml.Node {
	if list == nil {
		return nil
	}
	return list.Content
}

// keysOf returns the keys that any of the mappings has, in order.
func keysOf(mappings ...*yaml.Node) []string {
	var keys []string
	for _, node := range mappings {
		if !isMapping(node) {
			continue
		}
		for pair := range slices.Chunk(node.Content, 2) {
			keys = append(keys, pair[0].Value)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// missingFrom returns the items of other that list lacks.
func missingFrom(list, other *yaml.Node) []string {
	var missing []string
	for _, item := range itemsOf(other) {
		isSame := func(listed *yaml.Node) bool { return equal(listed, item) }
		if !slices.ContainsFunc(itemsOf(list), isSame) {
			missing = append(missing, item.Value)
		}
	}
	return missing
}

// equal ignores style and the order of keys.
func equal(a, b *yaml.Node) bool {
	switch {
	case a == nil || b == nil:
		return a == b
	case isMapping(a) && isMapping(b):
		differs := func(key string) bool { return !equal(yamldoc.Get(a, key), yamldoc.Get(b, key)) }
		return !slices.ContainsFunc(keysOf(a, b), differs)
	}
	return a.Kind == b.Kind && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, equal)
}

// identical is quicker than equal, and wants the same words in the same order.
func identical(a, b *yaml.Node) bool {
	if a == nil || b == nil {
		return a == b
	}
	sameScalar := a.Kind == b.Kind && a.Tag == b.Tag && a.Style == b.Style && a.Value == b.Value
	return sameScalar && identical(a.Alias, b.Alias) && slices.EqualFunc(a.Content, b.Content, identical)
}

func show(node *yaml.Node) string {
	const longest = 60
	if node == nil {
		return "none"
	}

	text, err := yamldoc.JSON(node)
	runes := []rune(string(text))
	if err != nil || len(runes) > longest {
		return string(runes[:min(longest, len(runes))]) + "..."
	}
	return string(text)
}
