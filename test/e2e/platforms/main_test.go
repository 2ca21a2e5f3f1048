//go:build real && platforms

// Package platforms installs under the OLMs that take too long to compile for every run: OLM 0.28, and OLM v1.
package platforms

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m, harness.StockRuntimeRelease.Build) }

// run runs agones-olm in an empty folder. It must exit with the status, and print each of the phrases.
func run(t *testing.T, c *harness.Cluster, status int, command string, phrases ...string) {
	t.Helper()
	cmd := c.Command(harness.Binary(), strings.Fields(command)...)
	cmd.Dir = t.TempDir()
	printed, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		t.Fatalf("agones-olm %s: %v, want exit status %d\n%s", command, err, status, printed)
	}

	for _, phrase := range phrases {
		if !strings.Contains(string(printed), phrase) {
			t.Fatalf("agones-olm %s did not print %q:\n%s", command, phrase, printed)
		}
	}
}

func expectField(t *testing.T, c *harness.Cluster, object, path, want string) {
	t.Helper()
	if got := c.Kubectl(t, "get", "-n", c.Product.Namespace, object, "-o", "jsonpath={"+path+"}"); got != want {
		t.Errorf("%s of %s is %q, want %q", path, object, got, want)
	}
}

// step runs a subtest that later ones build on.
func step(t *testing.T, name string, test func(t *testing.T)) {
	t.Helper()
	if !t.Run(name, test) {
		t.FailNow()
	}
}

func shell(t *testing.T, c *harness.Cluster, script string) {
	t.Helper()
	cmd := exec.Command("bash", "-euo", "pipefail", "-c", script)
	cmd.Env = c.Command("bash").Env
	harness.Output(t, cmd)
}
