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

// Span names a few versions, or the ends of a longer list.
func Span[V fmt.Stringer](versions []V) string {
	const listed = 4
	if len(versions) > listed {
		return fmt.Sprintf("%d versions from %s to %s", len(versions), versions[0], versions[len(versions)-1])
	}

	var names []string
	for _, v := range versions {
		names = append(names, v.String())
	}
	return strings.Join(names, ", ")
}
