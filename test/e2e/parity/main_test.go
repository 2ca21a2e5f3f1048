//go:build real

// Package parity runs the same steps on a chart with real Helm and then with the operator, on one real API server.
// What Helm did is the right result.
package parity

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first random chart")
	seedCount = flag.Uint64("seeds", 3, "how many random charts to try")
)

func TestMain(m *testing.M) { harness.Main(m) }

type test func(t *testing.T, shared *harness.Cluster)

func TestParity(t *testing.T) {
	shared := harness.NewClusterFor(t, harness.Product{JobsSucceed: true})

	// Its chart counts the cluster's namespaces, so no other test may run beside it.
	t.Run("upgrade-hook", func(t *testing.T) { testUpgradeHook(t, shared) })

	tests := maps.Clone(cases)
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		tests[fmt.Sprint("seed-", seed)] = randomChart(seed)
	}

	// The tests mostly wait, so more run at once than t.Parallel would allow on two cores.
	var running sync.WaitGroup
	for _, name := range slices.Sorted(maps.Keys(tests)) {
		running.Go(func() {
			t.Run(name, func(t *testing.T) { tests[name](t, shared) })
		})
	}
	running.Wait()
}

var turns = make(chan struct{}, 8)

// awaitTurn limits how many tests keep the cluster busy at once.
func awaitTurn(t *testing.T) {
	turns <- struct{}{}
	t.Cleanup(func() { <-turns })
}

// chartsOf reads a folder of testdata, which has a folder for each version.
func chartsOf(t *testing.T, folder string) []fixture.Chart {
	t.Helper()
	versions, err := filepath.Glob(filepath.Join("testdata", folder, "*"))
	harness.Check(t, err)

	var charts []fixture.Chart
	for _, dir := range versions {
		var chart fixture.Chart
		chart.Files = filesIn(t, dir)
		harness.Check(t, yaml.Unmarshal(chart.Files["Chart.yaml"], &chart))
		charts = append(charts, chart)
	}
	return charts
}

func filesIn(t *testing.T, dir string) map[string][]byte {
	t.Helper()
	files := map[string][]byte{}
	harness.Check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		files[name], err = os.ReadFile(filepath.Join(dir, name))
		return err
	}))
	return files
}
