//go:build real

// Package verdicts holds "validate" to its promise. It changes one field of a valid bundle at a time,
// and has real opm, OLM and a real API server install the result.
package verdicts

import (
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/agones-operator/agones-olm/test/harness"
)

var (
	changes  = flag.Int("changes", 16, "how many changed bundles to try")
	seed     = flag.Uint64("seed", 1, "what the changes are drawn from")
	matching = flag.String("only", "", "try only those whose name matches this expression")
	all      = flag.Bool("all", false, "also try every part unchanged, and every named case and upgrade")
)

// OLM's own limit on requests sets the pace, so a long run has several clusters at once.
const (
	perCluster = 60
	clusters   = 4
)

func TestMain(m *testing.M) { harness.Main(m) }

func TestVerdicts(t *testing.T) {
	parts := readParts(t)

	var trials []*trial
	for _, c := range namedCases {
		if *all || c.quick {
			trials = append(trials, c.trial(t, parts))
		}
	}
	for _, p := range parts {
		if *all || p.name == "csv" {
			trials = append(trials, &trial{name: p.name + " unchanged", versions: []bundle{p.bundle(t)}, valid: true})
		}
	}
	for _, c := range drawChanges(t, parts, *seed, *changes) {
		// The fake kubelet would be given as many pods.
		if strings.HasSuffix(c.Path, "/replicas") && c.Value == 70000.0 {
			continue
		}
		b := c.part.bundle(t)
		b.patch(t, c.part.file, c.operation)
		trials = append(trials, &trial{name: c.part.name + ": " + c.String(), versions: []bundle{b}})
	}
	wanted := regexp.MustCompile(*matching)
	trials = slices.DeleteFunc(trials, func(each *trial) bool { return !wanted.MatchString(each.name) })
	for i, each := range trials {
		each.pkg = fmt.Sprintf("k%04d", i)
	}

	var batches errgroup.Group
	batches.SetLimit(clusters)
	for batch := range slices.Chunk(trials, perCluster) {
		batches.Go(func() error {
			t.Run(batch[0].pkg, func(t *testing.T) { run(t, batch) })
			return nil
		})
	}
	_ = batches.Wait() // a batch fails its own test

	count := map[agreement]int{}
	for _, each := range trials {
		count[each.agreement]++
	}
	t.Logf("of %d trials: %v", len(trials), count)
	if *matching == "" && min(count[bothRefuse], count[bothAccept]) == 0 {
		t.Error("one side was not tested")
	}
}
