package yamldoc

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Get follows mapping keys down from node. It returns nil where one is missing.
func Get(node *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		_, node = member(node, key)
	}
	return node
}

// Find is Get for a field path such as "spec.versions[0].schema.properties[size]".
func Find(node *yaml.Node, path string) *yaml.Node {
	for _, step := range Steps(path) {
		_, node = child(node, step)
	}
	return node
}

// Line gives the line of a field path under node, or of the last part of it that exists.
func Line(node *yaml.Node, path string) int {
	if node == nil {
		return 0
	}
	line := node.Line
	for _, step := range Steps(path) {
		key, value := child(node, step)
		if value == nil {
			break
		}
		line, node = key.Line, value
	}
	return line
}

// Steps splits a field path at its dots and brackets. A dot in brackets or after a backslash is part of a key.
func Steps(path string) []string {
	var steps []string
	var step strings.Builder
	endStep := func() {
		if step.Len() > 0 {
			steps = append(steps, strings.Trim(step.String(), `"'`))
		}
		step.Reset()
	}

	ends := ".["
	for i := 0; i < len(path); i++ {
		switch c := path[i]; {
		case c == '\\' && i+1 < len(path):
			i++
			step.WriteByte(path[i])
		case strings.IndexByte(ends, c) < 0:
			step.WriteByte(c)
		case c == '[':
			endStep()
			ends = "]"
		default:
			endStep()
			ends = ".["
		}
	}
	endStep()
	return steps
}

// child takes one step into a mapping or a list. A list's item stands for its own key.
func child(node *yaml.Node, step string) (key, value *yaml.Node) {
	if node == nil || node.Kind != yaml.SequenceNode {
		return member(node, step)
	}
	i, err := strconv.Atoi(step)
	if err != nil || i < 0 || i >= len(node.Content) {
		return nil, nil
	}
	return node.Content[i], resolved(node.Content[i])
}

func member(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	mapping = resolved(mapping)
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return nil, nil
	}
	pairs := merged(mapping)
	for i := len(pairs) - 2; i >= 0; i -= 2 {
		if resolved(pairs[i]).Value == name {
			return pairs[i], resolved(pairs[i+1])
		}
	}
	return nil, nil
}

// merged returns keys and values in turn, with each "<<" replaced by what it brings in. Later keys win.
func merged(mapping *yaml.Node) []*yaml.Node {
	if !slices.ContainsFunc(mapping.Content, isMerge) {
		return mapping.Content
	}
	var pairs []*yaml.Node
	for pair := range slices.Chunk(mapping.Content, 2) {
		if !isMerge(pair[0]) {
			pairs = append(pairs, pair...)
			continue
		}
		sources := pair[1:]
		if list := resolved(pair[1]); list.Kind == yaml.SequenceNode {
			sources = list.Content
		}
		for _, source := range slices.Backward(sources) {
			source = resolved(source)
			if source.Kind == yaml.MappingNode {
				pairs = append(pairs, merged(source)...)
			}
		}
	}
	return pairs
}

func isMerge(node *yaml.Node) bool { return node.Tag == "!!merge" }

func resolved(node *yaml.Node) *yaml.Node {
	if node != nil && node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// Replaced returns a copy of a mapping with another value at a path of keys. Where it has no such key, it stays as it is.
func Replaced(mapping, value *yaml.Node, keys ...string) *yaml.Node {
	if len(keys) == 0 {
		return value
	}
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return mapping
	}

	copied := *mapping
	copied.Content = slices.Clone(mapping.Content)
	for pair := range slices.Chunk(copied.Content, 2) {
		if pair[0].Value == keys[0] {
			pair[1] = Replaced(pair[1], value, keys[1:]...)
		}
	}
	return &copied
}
