//go:build real

// Package trial runs "agones-olm test" and "release --test" as users do.
package trial

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/pkg/trial"
	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// project is a folder with the sample's config, and a namespace of the tests' registry.
type project struct {
	dir, registry string
	// temp is the tool's TMPDIR.
	temp string
}

func newProject(t *testing.T) project {
	return project{dir: t.TempDir(), temp: t.TempDir(), registry: harness.Registry(t) + "/" + strings.ToLower(rand.Text())}
}

func (p project) command(args ...string) *exec.Cmd {
	cmd := exec.Command(harness.Binary(), append([]string{"-C", p.dir, "--config", "sample"}, args...)...)
	cmd.Env = append(cmd.Environ(), "TMPDIR="+p.temp, harness.CosignPassword)
	return cmd
}

// run returns stdout and stderr, once the tool has ended with the status.
func (p project) run(t *testing.T, status int, args ...string) (string, string) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := p.command(args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != status {
		t.Fatalf("%s: %v, want status %d\n%s%s", cmd, err, status, &stdout, &stderr)
	}
	return stdout.String(), stderr.String()
}

func report[T any](t *testing.T, p project, status int, args ...string) (decoded T) {
	t.Helper()
	stdout, _ := p.run(t, status, append(args, "-o", "json")...)
	fixture.Must(t, json.Unmarshal([]byte(stdout), &decoded))
	return decoded
}

// release runs one harmless rule, since the others find some of the faults before a cluster can.
func (p project) release(t *testing.T, status int, charts []fixture.Chart, flags ...string) release.Summary {
	t.Helper()
	args := []string{"release", "--repo", fixture.Repository(t, charts...), "--registry", p.registry, "--platform", "linux/" + runtime.GOARCH, "--select", "bundle-csv"}
	return report[release.Summary](t, p, status, append(args, flags...)...)
}

// outcomes gives a line for each result.
func outcomes(results []trial.Result) string {
	var lines []string
	for _, r := range results {
		lines = append(lines, r.Name()+" "+string(r.Outcome))
	}
	return strings.Join(lines, "\n")
}

func expectEqual(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n%s\nwant:\n%s", what, got, want)
	}
}

func expectWords(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q is not in:\n%s", word, text)
		}
	}
}

// leftInTemp lists what the tool has not removed.
func (p project) leftInTemp() []string {
	left, _ := filepath.Glob(filepath.Join(p.temp, "*")) // the pattern is sound
	return left
}
