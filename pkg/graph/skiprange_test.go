package graph

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/blang/semver/v4"
)

func TestCoveredAgreesWithTheRangeItself(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	version := func() string {
		return fmt.Sprintf("%d.%d.%d%s", random.IntN(4), random.IntN(4), random.IntN(3), pick("", "", "-0", "-rc.1", "+7", "-next"))
	}
	comparison := func() string {
		major, minor := random.IntN(4), random.IntN(4)
		operand := pick(version(), version(), fmt.Sprintf("%d.x", major), fmt.Sprintf("%d.x.x", major), fmt.Sprintf("%d.%d.x", major, minor))
		return pick("", "=", "==", "<", "<=", ">", ">=", ">= ", "!", "!=") + operand
	}

	var sorted []semver.Version
	for range 200 {
		sorted = append(sorted, semver.MustParse(version()))
	}
	semver.Sort(sorted)

	for range 3000 {
		text := comparison()
		for range random.IntN(3) {
			text += pick(" ", " || ") + comparison()
		}

		covers, err := semver.ParseRange(text)
		spans := Covered(sorted, text)
		for i, v := range sorted {
			got := slices.ContainsFunc(spans, func(s Span) bool { return s.Start <= i && i < s.End })
			if want := err == nil && covers(v); got != want {
				t.Fatalf("%q covers %s: got %v", text, v, got)
			}
		}
	}
}
