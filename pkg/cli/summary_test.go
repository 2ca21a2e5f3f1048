package cli_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
)

// releaser releases the sample, with more lines of config, to a registry of the test's own.
type releaser struct {
	t        *testing.T
	dir      string
	registry *fixture.Registry
}

func newReleaser(t *testing.T) releaser {
	r := releaser{t: t, dir: t.TempDir(), registry: fixture.NewRegistry(t)}
	fixture.Base{Architectures: []string{"amd64", "arm64"}}.Push(t, r.registry.Backdoor+"/base/runtime:v1")
	return r
}

func (r releaser) release(extra string, args ...string) outcome {
	r.t.Helper()
	fixture.WriteFile(r.t, r.dir+"/config/mine.yaml", "extends: sample\noperator: {baseImage: "+r.registry.Backdoor+"/base/runtime:v1}\n"+extra)
	return execute(r.t, append([]string{"-C", r.dir, "--config", "mine", "release", "--catalog-base=scratch", "--registry", r.registry.Host + "/org"}, args...)...)
}

func TestBrokenConfigStillGivesAJSONReport(t *testing.T) {
	dir := t.TempDir()
	fixture.WriteFile(t, dir+"/config/mine.yaml", "extends: sample\npakkage: x\n")

	for _, command := range []string{"release", "vendor", "generate", "build", "push --registry 127.0.0.1:1/org"} {
		o := execute(t, append([]string{"-C", dir, "--config", "mine"}, strings.Fields(command+" -o json")...)...)
		o.expect(t, 1, `"published": []`, "pakkage")

		var report struct {
			Failed []struct{ Stage, Error string }
		}
		fixture.Must(t, json.Unmarshal([]byte(o.stdout), &report))
		if len(report.Failed) != 1 || report.Failed[0].Stage != "config" || !strings.Contains(report.Failed[0].Error, "pakkage") {
			t.Errorf("%s reports %v", command, report.Failed)
		}
	}
}

func TestDiffersSaysWhatDiffers(t *testing.T) {
	r := newReleaser(t)
	r.release("", "--versions", "1.0.0").expect(t, 0, "Published: 1.0.0", "")

	for extra, parts := range map[string]string{
		"csv: {summary: Something else.}":  "CSV",
		"adapt: {defaults: {replicas: 7}}": "chart",
		"api: {group: other.example.com}":  "CSV, CRDs, operator settings",
	} {
		o := r.release(extra, "--versions", "1.0.0")
		o.expect(t, 0, "Differs:   1.0.0 would come out differently today, in: "+parts+"\n", "")
	}
	o := r.release("", "--versions", "1.0.0", "--pin-operands", "-o", "json")
	o.expect(t, 0, `"pinned operands"`, "in: pinned operands\n")
}

func TestSummaryCountsWarningsAndWaivers(t *testing.T) {
	last := fixture.Sample(t, "1.2.0")
	repo := fixture.Repository(t, last, last.As("1.3.0").Edited(t, "templates/crds/_fields.tpl", "region: {type: string}", "region: {type: string, maxLength: 8}"))

	newReleaser(t).release("", "--repo", repo).expect(t, 0, "no errors, 1 warning (1 crd-upgrade)\n", "")

	waiver := "waivers: [{rule: crd-upgrade, reason: No region has a longer name.}]"
	o := newReleaser(t).release(waiver, "--repo", repo, "-o", "json")
	o.expect(t, 0, `"waived": 1`, "no errors, 0 warnings, 1 finding waived\n")
}

func TestPlaceholderMaintainerWarnsOnEveryPush(t *testing.T) {
	const warning = "Warning:   The maintainer me@example.com is a placeholder"
	r := newReleaser(t)
	for range 2 {
		r.release("csv: {maintainers: [{name: Me, email: me@example.com}]}", "--versions", "1.0.0").expect(t, 0, warning, "")
	}

	o := r.release("csv: {maintainers: [{name: The studio, email: operators@studio.internal}]}", "--versions", "1.0.0")
	if o.status != 0 || strings.Contains(o.stdout, "Warning:") {
		t.Errorf("status %d:\n%s%s", o.status, o.stdout, o.stderr)
	}
}
