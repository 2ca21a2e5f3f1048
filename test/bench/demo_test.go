//go:build real

package bench

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/harness"
)

func TestFirstDemo(t *testing.T) {
	table := &results{}
	table.add("First `make demo` | %.0f s | |", coldDemo(t, harness.CopyOfSource(t)))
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
