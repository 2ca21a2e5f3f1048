//go:build real

package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/harness"
)

// downloadReleasedModules leaves nothing for the timed runs to fetch.
func downloadReleasedModules(scratch string) error {
	released := filepath.Join(scratch, "released")
	for _, module := range []string{"go.mod", "pkg/operator/runtime/go.mod.txt"} {
		dir, err := os.MkdirTemp(scratch, "module-")
		if err != nil {
			return err
		}
		const script = `cp "$0" go.mod && cp "${0/go.mod/go.sum}" go.sum && go mod download`
		download := exec.Command("bash", "-c", script, filepath.Join(released, module))
		download.Dir, download.Stderr = dir, os.Stderr
		if err := download.Run(); err != nil {
			return err
		}
	}
	return nil
}

func TestFirstDemo(t *testing.T) {
	today := harness.CopyOfSource(t)
	ours, released := coldDemo(t, today), coldDemo(t, harness.Scratch("released"))

	table := &results{}
	table.add(3*ours <= 2*released, "First `make demo` | %.0f s | the release 8d4b506, %.0f s | %.2f of it | 2/3", ours, released, ours/released)
	t.Log(table)
}

// coldDemo has empty caches, and none of the settings of the make that runs this test.
func coldDemo(t *testing.T, source string) (seconds float64) {
	demo := exec.Command("make", "-C", source, "demo")
	demo.Env = slices.DeleteFunc(demo.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"GOFLAGS", "GOGC", "CGO_ENABLED", "MAKEFLAGS"}, name)
	})
	demo.Env = append(demo.Env, "GOCACHE="+t.TempDir(), "AGONES_OLM_CACHE="+t.TempDir())
	return measure(t, "Built:", demo).seconds
}
