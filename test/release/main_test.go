//go:build real

// Package release tests the installed program on the real charts, against a real registry and the real tools that read its output.
package release

import (
	"encoding/json"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

const hostPlatform = "--platform=linux/" + runtime.GOARCH

// olmVersions is how many lines "graph --from" prints: one for OLM v0, and one for v1.
const olmVersions = 2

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

// machine is what may differ between two people's computers.
type machine struct{ zone, umask string }

var usualMachine = machine{zone: "UTC", umask: "022"}

func (m machine) release(t *testing.T, dir string, args ...string) report {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command("sh", "-c", `umask "$0" && exec "$@"`, m.umask, harness.Binary(), "release", "-o", "json")
	cmd.Args = append(cmd.Args, args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "TZ="+m.zone)
	cmd.Stderr = &stderr

	stdout, _ := cmd.Output() // the status is in the report
	r := report{status: cmd.ProcessState.ExitCode(), stderr: stderr.String()}
	if err := json.Unmarshal(stdout, &r); err != nil {
		t.Fatalf("%v: %s", err, &stderr)
	}
	return r
}

func mustRelease(t *testing.T, dir string, args ...string) report {
	t.Helper()
	r := usualMachine.release(t, dir, args...)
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

// moved lists the tags of before that are gone, or point elsewhere now.
func moved(before, now map[string]string) []string {
	var names []string
	for tag, digest := range before {
		if now[tag] != digest {
			names = append(names, tag)
		}
	}
	return names
}

func expectOnlyLatestMoved(t *testing.T, before, now map[string]string) {
	t.Helper()
	if names := moved(before, now); !slices.Equal(names, []string{"agones-operator-catalog:latest"}) {
		t.Errorf("these tags moved: %v", names)
	}
}

func realChart(t *testing.T, version string) fixture.Chart {
	t.Helper()
	return fixture.Unpack(t, "agones", version, []byte(fixture.ReadFile(t, harness.UpstreamChart(version))))
}
