//go:build real

package release

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

// newOrigin commits the checkout's source to a new repository, with a config that reaches only loopback.
func newOrigin(t *testing.T) string {
	seed := harness.CopyOfSource(t, ".gitignore", ".gitattributes")

	operands := fixture.NewOperands(t)
	base := operands.Host + "/base/runtime:v1"
	fixture.Base{Architectures: []string{"amd64", "arm64"}}.Push(t, base)
	toLoopback := strings.NewReplacer(
		"\noperator:\n", "\noperator:\n  baseImage: "+base+"\n",
		"\nimages:\n", "\nimages:\n  mirrors: "+operands.Mirrors()+"\n")
	config := seed + "/config/agones.yaml"
	fixture.WriteFile(t, config, toLoopback.Replace(fixture.ReadFile(t, config)))

	origin := t.TempDir()
	run(t, "git", "-C", seed, "init", "--initial-branch=main")
	run(t, "git", "-C", seed, "add", ".")
	run(t, "git", "-C", seed, "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message=Start")
	run(t, "git", "clone", "--bare", seed, origin)
	return origin
}

// ship makes dir a Helm repository of some real charts.
func ship(t *testing.T, dir string, versions ...string) {
	archives := map[string][]byte{}
	for _, version := range versions {
		archives[version] = []byte(fixture.ReadFile(t, harness.UpstreamChart(version)))
	}
	fixture.WriteRepository(t, dir, "agones", archives)
}

func TestReleaseWorkflow(t *testing.T) {
	host, writes := countingProxy(t)
	registry := host + "/workflow"
	private, public := fixture.KeyPair(t)
	charts := t.TempDir()
	r := newRunner(t, newOrigin(t), map[string]string{
		"vars.REGISTRY":           registry,
		"vars.CATALOG_BASE":       "scratch", // a server for the second platform takes minutes to compile
		"secrets.COSIGN_KEY":      private,
		"secrets.COSIGN_PASSWORD": fixture.KeyPassword,
		"vars.CHART_REPOSITORY":   "http://" + fixture.Serve(t, http.FileServer(http.Dir(charts))),
		"inputs.version":          "",
		"secrets.QUAY_USERNAME":   "org+robot",
		"secrets.QUAY_PASSWORD":   "password",
		"github.token":            "token",
	})

	ship(t, charts, "1.58.0", "1.59.0")
	fixture.WriteFile(t, r.releases+"/agones-operator-v1.59.0/draft", "left by a run that died")
	summary := r.run(t)
	want := outcome{commits: "2", bundles: "1.58.0 1.59.0", releases: "agones-operator-v1.58.0 agones-operator-v1.59.0"}
	if got := r.outcome(t); got != want || !strings.Contains(summary, "## Agones 1.58.0 to 1.59.0") {
		t.Fatalf("after the first release: %+v\n%s", got, summary)
	}
	published := tags(t, registry)

	for _, asked := range []string{"", "v1.60.0"} {
		r.context["inputs.version"] = asked
		writes.Store(0)
		summary = r.run(t)
		if got := r.outcome(t); got != want || writes.Load() != 0 || summary != "" {
			t.Fatalf("with nothing new, %d manifests were written: %+v\n%s", writes.Load(), got, summary)
		}
	}

	ship(t, charts, "1.58.0", "1.59.0", "1.60.0")
	summary = r.run(t)
	want = outcome{commits: "3", bundles: want.bundles + " 1.60.0", releases: want.releases + " agones-operator-v1.60.0"}
	if got := r.outcome(t); got != want || !strings.HasPrefix(summary, "## Agones 1.59.0 to 1.60.0") {
		t.Fatalf("after one new version: %+v\n%s", got, summary)
	}
	now := tags(t, registry)
	expectOnlyLatestMoved(t, published, now)
	t.Setenv("PUBLIC_KEY", public)
	run(t, harness.Binary(), "verify", "--registry", registry, "--key", "env://PUBLIC_KEY")

	if names := strings.Fields(run(t, "ls", r.releases+"/agones-operator-v1.59.0")); !slices.Contains(names, "bundle.yaml") {
		t.Errorf("the release that was a draft has %q", names)
	}
	assets := r.releases + "/agones-operator-v1.60.0/"
	if !strings.Contains(fixture.ReadFile(t, assets+"bundle.yaml"), "/workflow/agones@"+now["agones:v1.60.0"]) {
		t.Error("bundle.yaml does not run the published operator")
	}
	if !strings.Contains(fixture.ReadFile(t, assets+"kustomize-schema.json"), "GameServerSet") {
		t.Error("the schema lacks Agones's kinds")
	}
}

// The steps that run make only show their commands, since they would run these very tests, and compile for four platforms.
func TestBinariesWorkflow(t *testing.T) {
	r := newRunner(t, "", map[string]string{"github.ref_name": "v9.9.9", "github.token": "token"})
	workspace := t.TempDir()
	run(t, "cp", harness.Checkout()+"/Makefile", workspace)
	for _, built := range []string{"agones-olm-linux-amd64", "SHA256SUMS"} {
		fixture.WriteFile(t, workspace+"/bin/"+built, "")
	}

	job := readJob(t, "binaries.yaml", "build")
	for _, step := range job.Steps {
		if step.Run != "" {
			step.Run = "export MAKEFLAGS=--dry-run\n" + step.Run
			r.runStep(t, job, step, workspace, t.TempDir())
		}
	}
	if attached := run(t, "ls", r.releases+"/v9.9.9"); len(strings.Fields(attached)) != 2 {
		t.Errorf("the release has %q", attached)
	}
}
