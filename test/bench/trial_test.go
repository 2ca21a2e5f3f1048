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

// TestReleaseWithTests times "release --test" beside the suite's own install of every version, which "make e2e-all" runs.
func TestReleaseWithTests(t *testing.T) {
	table := &results{}
	defer t.Log(table)

	t.Run("one", func(t *testing.T) {
		p := newProject(t, "tested-one")
		p.release(t, "1.59.0", "--versions", "1.59.0")
		one := p.release(t, "1.60.0", "--versions", "1.60.0", "--test")
		table.add("One new version, tested with its edge | %.0f s | |", one.seconds)
	})

	t.Run("all", func(t *testing.T) {
		all := newProject(t, "tested-all").release(t, "51 versions", "--test")
		t.Logf("all 51 took %.0f s, and %.0f s of CPU", all.seconds, all.cpuSeconds)
		suite := measure(t, "PASS", everyVersion(t))
		table.add("All 51, tested with their edges and profiles | %.0f s | make e2e-all, %.0f s | %.2f of its time",
			all.seconds, suite.seconds, all.seconds/suite.seconds)
	})
}

// everyVersion is that test, compiled beforehand. It makes a network and a scratch folder of its own.
func everyVersion(t *testing.T) *exec.Cmd {
	program, dir := filepath.Join(t.TempDir(), "e2e.test"), filepath.Join(harness.Checkout(), "test", "e2e")
	harness.Output(t, exec.Command("go", "test", "-C", dir, "-c", "-vet=off", "-tags", "real", "-o", program))

	cmd := exec.Command(program, "-test.run=TestEveryVersion")
	cmd.Dir = dir
	cmd.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "AGONES_OLM_E2E_SCRATCH=") })
	cmd.Env = append(cmd.Env, "AGONES_OLM_E2E_VERSIONS=all")
	return cmd
}
