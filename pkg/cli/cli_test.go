package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/cli"
	"github.com/agones-operator/agones-olm/test/fixture"
)

type outcome struct {
	status         int
	stdout, stderr string
}

func TestMain(m *testing.M) { os.Exit(fixture.WithFakeCompiler(m)) }

func execute(t *testing.T, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	status := cli.Run(t.Context(), args, strings.NewReader(""), &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

func (o outcome) expect(t *testing.T, status int, stdout, stderr string) {
	t.Helper()
	if o.status != status || !strings.Contains(o.stdout, stdout) || !strings.Contains(o.stderr, stderr) {
		t.Errorf("want status %d, %q on stdout and %q on stderr; got %d\n%s\n%s", status, stdout, stderr, o.status, o.stdout, o.stderr)
	}
}

func TestWrongUsageExitsWithTwo(t *testing.T) {
	for line, want := range map[string]string{
		"relese":                           "Did you mean this?\n\trelease",
		"vendor --nope":                    "unknown flag",
		"generate extra":                   "unknown command",
		"push":                             `"registry" not set`,
		"release --registry=":              "--registry",
		"release --registry agones":        "not a registry host",
		"release --require-public":         "needs --registry",
		"release --select scorecrd":        `the nearest is "scorecard"`,
		"vendor --versions newest":         "not a version range",
		"build --platform windows/amd64":   "not a platform",
		"build -o yaml":                    "no output format",
		"diff 1.0.0":                       "accepts 2 arg",
		"diff 1.0 1.1.0":                   "not a version",
		"graph -o svg --from 1.0.0":        "only text",
		"push --registry u:hunter2@a.io/b": "credentials do not belong",
	} {
		o := execute(t, append([]string{"-C", t.TempDir(), "--config", "sample"}, strings.Fields(line)...)...)
		if o.expect(t, 2, "", want); o.stdout != "" || strings.Contains(o.stderr, "hunter2") {
			t.Errorf("%s printed %q and %q", line, o.stdout, o.stderr)
		}
	}
}

func TestEachCommandNamesTheNext(t *testing.T) {
	dir := t.TempDir() + "/my project"
	sample := func(args ...string) outcome {
		return execute(t, append([]string{"-C", dir, "--config", "sample"}, args...)...)
	}
	next := "Next: agones-olm -C '" + dir + "' --config sample "
	sample("generate").expect(t, 1, "", `run "agones-olm vendor" first`)
	sample("init").expect(t, 0, "config/sample.yaml", "")
	sample("vendor").expect(t, 0, next+"generate\n", "Reading the chart repository")
	sample("generate", "--check").expect(t, 1, "Drift:     bundles/sample-operator/1.0.0\n", `run "agones-olm generate"`)
	generated := sample("generate")
	generated.expect(t, 0, next+"validate\n", "(5/5)\n")
	if strings.Count(generated.stdout+generated.stderr, "v1beta1") != 1 || strings.Contains(generated.stderr, "\r") {
		t.Errorf("printed:\n%s%s", generated.stdout, generated.stderr)
	}
	sample("generate", "--check").expect(t, 0, "0 paths changed", "")
	sample("validate").expect(t, 0, "0 errors", "")
	sample("graph", "--from", "v1.0").expect(t, 0, "OLM v1, channel stable: 1.0.0 -> 1.1.1 -> 1.2.0 (the head)\n", "")
	sample("graph", "--channel", "fast").expect(t, 1, "", `no channel "fast"; it has stable, stable-v1.0`)
	fixture.Golden(t, "testdata/diff.txt", sample("diff", "1.2.0", "1.0.0").stdout)
	fixture.Golden(t, "testdata/diff.md", sample("diff", "1.0.0", "1.2.0", "-o", "markdown").stdout)
}

func TestReleaseWithALoginFromTheEnvironment(t *testing.T) {
	registry, dir := fixture.NewRegistry(t), t.TempDir()
	auth := &fixture.Auth{Robot: "org+robot", Password: "a-long-password"}
	registry.Play(auth.Fault)
	fixture.Base{Architectures: []string{"amd64", "arm64"}}.Push(t, registry.Backdoor+"/base/runtime:v1")
	fixture.WriteFile(t, dir+"/config/mine.yaml", "extends: sample\noperator: {baseImage: "+registry.Backdoor+"/base/runtime:v1}")
	release := func(args ...string) outcome {
		o := execute(t, append([]string{"-C", dir, "--config", "mine", "release", "--catalog-base=scratch", "--registry", "https://" + registry.Host + "/org/"}, args...)...)
		for _, secret := range auth.Secrets() {
			if strings.Contains(o.stdout+o.stderr, secret) {
				t.Errorf("a credential shows in:\n%s%s", o.stdout, o.stderr)
			}
		}
		return o
	}
	t.Setenv("REGISTRY_USERNAME", auth.Robot)
	t.Setenv("REGISTRY_PASSWORD", "")
	release().expect(t, 1, "", "only one of REGISTRY_USERNAME and REGISTRY_PASSWORD")
	t.Setenv("REGISTRY_PASSWORD", auth.Password)
	release("--versions", "1.0.0 || 1.2.0").expect(t, 0, "Waiting:   1.2.0, because 1.1 is missing", "")
	release("--dry-run").expect(t, 0, "Add:       "+registry.Host+"/org/sample:v1.1.0 and ", "")
	fixture.Pull(t, registry.Backdoor+"/org/sample:v1.0.0", "arm64")

	o := release("-o", "json")
	o.expect(t, 0, "", "Published: 1.1.0, 1.1.1, 1.2.0; 1 from before")
	var report struct {
		Kept     int
		Announce []struct{ Version, Previous string }
		Catalog  struct{ Updated bool }
	}
	fixture.Must(t, json.Unmarshal([]byte(o.stdout), &report))
	if got := fmt.Sprint(report); got != "{1 [{1.1.0 1.0.0} {1.1.1 1.1.0} {1.2.0 1.1.1}] {true}}" {
		t.Errorf("report: %s", got)
	}
	release("--versions", "1.3.0").expect(t, 0, "Pending:   1.3.0", "")
}

func TestTextFromAChartStaysText(t *testing.T) {
	hostile := fixture.Sample(t, "1.2.0").With("templates/x.yaml", `{{ fail "\x1b[2J\n::add-mask::x" }}`)
	o := execute(t, "-C", t.TempDir(), "--config", "sample", "release", "--repo", fixture.Repository(t, hostile))
	if o.expect(t, 1, "", "add-mask"); strings.Contains(o.stderr, "\x1b") || strings.Contains(o.stderr, " ::add-mask") {
		t.Errorf("stderr: %q", o.stderr)
	}
}
