package charttree

import (
	"fmt"

	"go.yaml.in/yaml/v3"
)

// Limits on one values.yaml.
const (
	maxValues     = 20_000
	maxValuesSize = 1 << 20
)

func checkValuesSize(text []byte) error {
	if len(text) > maxValuesSize {
		return fmt.Errorf("it is larger than the limit of %d MiB", maxValuesSize>>20)
	}

	// A value takes two bytes or more, so most files need no count. One that does not parse is refused where it is read.
	var root yaml.Node
	if len(text) > 2*maxValues && yaml.Unmarshal(text, &root) == nil && countValues(&root) > maxValues {
		return fmt.Errorf("it has more than the limit of %d values", maxValues)
	}
	return nil
}

func countValues(node *yaml.Node) int {
	if len(node.Content) == 0 {
		return 1
	}

	count := 0
	for i, child := range node.Content {
		if isKey := node.Kind == yaml.MappingNode && i%2 == 0; !isKey {
			count += countValues(child)
		}
	}
	return count
}
