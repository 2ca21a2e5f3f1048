package graph

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/blang/semver/v4"
)

func TestTheIndexPassesOverNoSuccessor(t *testing.T) {
	const size = 12
	random := rand.New(rand.NewPCG(3, 4))
	anyVersion := func() string { return fmt.Sprintf("1.%d.0", random.IntN(size)) }

	for range 300 {
		var c Channel
		for i := range size {
			version := fmt.Sprintf("1.%d.0", i)
			e := Entry{Name: version, Version: semver.MustParse(version), Replaces: anyVersion(), Deprecated: random.IntN(5) == 0}
			if random.IntN(4) == 0 {
				e.Skips = []string{anyVersion()}
			}
			if random.IntN(2) == 0 {
				e.SkipRange = ">=" + anyVersion() + " <" + anyVersion()
			}
			c.Entries = append(c.Entries, e)
		}

		w := c.Walker(V1)
		for _, from := range c.Entries {
			first := slices.IndexFunc(w.candidates, func(each candidate) bool { return each.succeeds(from) })
			if got := w.successors.earliest(from); first >= 0 && got > first {
				t.Fatalf("from %s the index gives %d, past %d, in %v", from.Name, got, first, c.Entries)
			}
		}
	}
}
