package operator

import "strconv"

// Generation rises when the controller's state in a cluster, or what it can do, changes. A controller reads the state
// of every earlier generation and of no later one, so no upgrade may lead to a lower generation.
const Generation = 2

// GenerationKey is the annotation of a CSV, and the label of an operator's image, that states the controller's Generation.
const GenerationKey = "agones-olm/operator-generation"

// GenerationIn reads GenerationKey from annotations or labels. The first generation stated none.
func GenerationIn(metadata map[string]string) int {
	stated, _ := strconv.Atoi(metadata[GenerationKey])
	return max(stated, 1)
}
