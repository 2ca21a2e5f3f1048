package crd

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/internal/yamldoc"
)

func isMapping(node *yaml.Node) bool { return node != nil && node.Kind == yaml.MappingNode }

// keysOf returns the keys that either mapping has, in order.
func keysOf(mappings ...*yaml.Node) []string {
	var keys []string
	for _, node := range mappings {
		for i := 0; isMapping(node) && i < len(node.Content); i += 2 {
			keys = append(keys, node.Content[i].Value)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// missingFrom returns the items of other that list lacks.
func missingFrom(list, other *yaml.Node) []string {
	var missing []string
	for i := 0; other != nil && i < len(other.Content); i++ {
		if item := other.Content[i]; list == nil || !slices.ContainsFunc(list.Content, func(n *yaml.Node) bool { return equal(n, item) }) {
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
		return !slices.ContainsFunc(keysOf(a, b), func(key string) bool { return !equal(yamldoc.Get(a, key), yamldoc.Get(b, key)) })
	}
	return a.Kind == b.Kind && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, equal)
}

func show(node *yaml.Node) string {
	const longest = 60
	if node == nil {
		return "none"
	}
	text, err := yamldoc.JSON(node)
	if runes := []rune(string(text)); err != nil || len(runes) > longest {
		return string(runes[:min(longest, len(runes))]) + "..."
	}
	return string(text)
}
