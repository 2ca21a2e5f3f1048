// Package text words messages, and makes text from elsewhere safe to print.
package text

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Count gives n and a regular noun that agrees with it, as in "2 bundles".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Distance is the number of edits between two words, whatever their case. It picks the "did you mean".
func Distance(a, b string) int {
	return levenshtein.ComputeDistance(shortLower(a), shortLower(b))
}

// shortLower keeps the quadratic comparison cheap on absurd input.
func shortLower(word string) string {
	const longest = 100
	return strings.ToLower(word[:min(len(word), longest)])
}
