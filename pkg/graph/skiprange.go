package graph

import (
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/blang/semver/v4"
)

// Span is the indexes from Start up to, and without, End.
type Span struct{ Start, End int }

// Covered returns, in order, the parts of a sorted list that a range covers. One that does not parse covers nothing.
//
// A range can change its answer only at a version that it mentions, so one version speaks for all between two of those.
func Covered(sorted []semver.Version, text string) []Span {
	if text == "" {
		return nil
	}
	covers, err := semver.ParseRange(text)
	if err != nil {
		return nil
	}

	cuts := []int{0, len(sorted)}
	for _, bound := range bounds(text) {
		cuts = append(cuts,
			sort.Search(len(sorted), func(i int) bool { return sorted[i].GE(bound) }),
			sort.Search(len(sorted), func(i int) bool { return sorted[i].GT(bound) }))
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)

	var spans []Span
	for i, start := range cuts[:len(cuts)-1] {
		if covers(sorted[start]) {
			spans = append(spans, Span{start, cuts[i+1]})
		}
	}
	return spans
}

var mention = regexp.MustCompile(`\d[^ ]*`)

// bounds may list more versions than matter, but never fewer.
func bounds(text string) []semver.Version {
	var all []semver.Version
	for _, written := range mention.FindAllString(text, -1) {
		if exact, err := semver.Parse(written); err == nil {
			all = append(all, exact)
		}
		if !strings.Contains(written, "x") {
			continue
		}

		// A wildcard stands for a version with zeros, and for the next minor or major.
		low, err := semver.ParseTolerant(strings.Replace(strings.Replace(written, ".x.x", ".x", 1), ".x", ".0", 1))
		if err == nil {
			nextMinor, nextMajor := low, low
			nextMinor.Minor++
			nextMajor.Major++
			all = append(all, low, nextMinor, nextMajor)
		}
	}
	return all
}
