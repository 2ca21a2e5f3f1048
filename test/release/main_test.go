//go:build real

// Package release tests the installed program on the real charts, against a real registry and the real tools that read its output.
package release

import (
	"encoding/json"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

const hostPlatform = "--platform=linux/" + runtime.GOARCH

// report is the part of "-o json" that these tests read.
type report struct {
	Charts    int
	Bundles   int
	Published []struct{ Version, OperatorImage, BundleImage string }
	Failed    []struct{ Stage, Version, Error string }
	Findings  []struct{ Rule, Severity, File, Message string }
	Catalog   struct{ Digest string }

	status int
	stderr string
}

func (r report) versions() string {
	var versions []string
	for _, p := range r.Published {
		versions = append(versions, p.Version)
	}
	return strings.Join(versions, " ")
}

// release runs in dir under another time zone and umask than the tests'.
func release(t *testing.T, dir, zone, umask string, args ...string) report {
	t.Helper()
	cmd := exec.Command("sh", append([]string{"-c", `umask "$0" && exec "$@"`, umask, harness.Binary(), "release", "-o", "json"}, args...)...)
	var stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(cmd.Environ(), "TZ="+zone), &stderr
	stdout, _ := cmd.Output() // the status is in the report
	r := report{status: cmd.ProcessState.ExitCode(), stderr: stderr.String()}
	if err := json.Unmarshal(stdout, &r); err != nil {
		t.Fatalf("%v: %s", err, &stderr)
	}
	return r
}

func mustRelease(t *testing.T, dir string, args ...string) report {
	t.Helper()
	r := release(t, dir, "UTC", "022", args...)
	if r.status != 0 {
		t.Fatal(r.stderr)
	}
	return r
}

func run(t *testing.T, name string, args ...string) string {
	t.Helper()
	return harness.Output(t, exec.Command(name, args...))
}

func tags(t *testing.T, registry string) map[string]string {
	t.Helper()
	return fixture.Tags(t, registry, "agones", "agones-operator", "agones-operator-catalog")
}

func realChart(t *testing.T, version string) fixture.Chart {
	t.Helper()
	return fixture.Unpack(t, "agones", version, []byte(fixture.ReadFile(t, harness.StockChart(version))))
}
