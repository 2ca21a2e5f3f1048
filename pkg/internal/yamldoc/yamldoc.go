// Package yamldoc reads YAML and JSON as people write them, within stated limits, and keeps line numbers.
package yamldoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v3"
)

// Limits on one file, far above real use.
const (
	MaxBytes = 64 << 20
	MaxDepth = 200
	// MaxNodes counts an alias as all that it stands for.
	MaxNodes = 2_000_000
)

// Parse returns the root of each document that is not empty.
func Parse(data []byte) ([]*yaml.Node, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("larger than the limit of %d MiB", MaxBytes>>20)
	}
	var roots []*yaml.Node
	budget := MaxNodes
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var doc yaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		if len(doc.Content) == 0 || doc.Content[0].Tag == "!!null" {
			continue
		}
		if err := measure(doc.Content[0], 0, &budget); err != nil {
			return nil, err
		}
		roots = append(roots, doc.Content[0])
	}
}

// ParseOne is Parse for a file that must hold exactly one document.
func ParseOne(data []byte) (*yaml.Node, error) {
	roots, err := Parse(data)
	switch {
	case err != nil:
		return nil, err
	case len(roots) == 0:
		return nil, errors.New("the file is empty")
	case len(roots) > 1:
		return nil, fmt.Errorf("line %d: a second document starts, and only one is allowed", roots[1].Line)
	}
	return roots[0], nil
}

// Get follows mapping keys down from node. It returns nil where one is missing.
func Get(node *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		parent := node
		node = nil
		for i := 0; parent != nil && parent.Kind == yaml.MappingNode && i+1 < len(parent.Content); i += 2 {
			if parent.Content[i].Value == key {
				node = parent.Content[i+1]
			}
		}
		if node != nil && node.Kind == yaml.AliasNode {
			node = node.Alias
		}
	}
	return node
}

func measure(node *yaml.Node, depth int, budget *int) error {
	if *budget--; *budget < 0 {
		return fmt.Errorf("line %d: more than the limit of %d values, with aliases expanded", node.Line, MaxNodes)
	}
	if depth > MaxDepth {
		return fmt.Errorf("line %d: nested deeper than the limit of %d", node.Line, MaxDepth)
	}
	if node.Kind == yaml.AliasNode {
		return measure(node.Alias, depth+1, budget)
	}
	for _, child := range node.Content {
		if err := measure(child, depth+1, budget); err != nil {
			return err
		}
	}
	return nil
}
