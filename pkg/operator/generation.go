package operator

import "strconv"

// GenerationKey is the annotation of a CSV, and the label of an operator's image, that states the controller's Generation.
const GenerationKey = "agones-olm/operator-generation"

// GenerationIn reads GenerationKey from annotations or labels. The first generation stated none.
func GenerationIn(metadata map[string]string) int {
	stated, _ := strconv.Atoi(metadata[GenerationKey])
	return max(stated, 1)
}
