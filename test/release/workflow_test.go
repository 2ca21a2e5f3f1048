//go:build real

package release

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/fixture/sigstore"
	"github.com/agones-operator/agones-olm/test/harness"
)

const maintainer = "--maintainer=Platform team <platform@studio.internal>"

// skipTests saves a minute. test/e2e/trial runs what it skips.
const skipTests = "--test=false"

// newOrigin commits a folder to a new repository.
func newOrigin(t *testing.T, dir string) string {
	origin := t.TempDir()
	run(t, "git", "-C", dir, "init", "--initial-branch=main")
	run(t, "git", "-C", dir, "add", ".")
	run(t, "git", "-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message=Start")
	run(t, "git", "clone", "--bare", dir, origin)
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

// offerTool makes the tool under test the release v9.9.9.
func offerTool(t *testing.T, github *gitHub) {
	const name = "agones-olm-linux-amd64"
	binary := fixture.ReadFile(t, harness.Binary())
	github.put(gitHubRelease{Tag: "v9.9.9", files: map[string]string{
		name: binary, "SHA256SUMS": fmt.Sprintf("%x  %s\n%064d  agones-olm-linux-arm64\n", sha256.Sum256([]byte(binary)), name, 0),
	}})
}

func edit(t *testing.T, file string, pairs ...string) {
	fixture.WriteFile(t, file, strings.NewReplacer(pairs...).Replace(fixture.ReadFile(t, file)))
}

// left is what the runs so far have left on GitHub: the number of commits, the bundles, and the releases.
func left(t *testing.T, origin string, github *gitHub, pkg string) string {
	t.Helper()
	commits := strings.TrimSpace(run(t, "git", "-C", origin, "rev-list", "--count", "main"))
	bundles := strings.Fields(run(t, "git", "-C", origin, "ls-tree", "--name-only", "main:bundles/"+pkg))
	return strings.ReplaceAll(fmt.Sprintf("%s %s %s", commits, bundles, github.published(pkg)), pkg+"-", "")
}

func expectAll(t *testing.T, what, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Fatalf("%s lacks %q:\n%.3000s", what, want, got)
		}
	}
}

func TestARepositoryOfTwoFiles(t *testing.T) {
	const identity, renamed = "https://ci.example.com/studio/a.yaml@refs/heads/main", "https://ci.example.com/studio/b.yaml@refs/heads/main"
	host, writes := countingProxy(t)
	registry, charts, dir := host+"/adopted", t.TempDir(), t.TempDir()
	github, instance := newGitHub(t), sigstore.New(t)
	stayOnLoopback(t)
	instance.LogIn(t, identity)
	offerTool(t, github)

	run(t, harness.Binary(), "-C", dir, "init", "--ci=github", "--registry", registry, maintainer,
		"--repo", "http://"+fixture.Serve(t, http.FileServer(http.Dir(charts))))
	workflow := dir + "/.github/workflows/release-agones.yaml"
	run(t, "actionlint", workflow)
	// A second platform takes minutes to compile.
	inputs := []string{"with:", "flags: ${{ vars.FLAGS }} " + hostPlatform, "versions: ${{ vars.VERSIONS }}", "pages: ${{ vars.PAGES }}", "sign-catalog: ${{ vars.CATALOG }}",
		"trusted-root: " + instance.TrustedRoot, "signing-config: " + instance.SigningConfig}
	edit(t, workflow, "@main\n        with:", "@"+releasedCommit+"\n        "+strings.Join(inputs, "\n          "))

	origin := newOrigin(t, dir)
	scheduled := contexts{
		"github.event_name": "schedule", "vars.FLAGS": skipTests, "github.server_url": "https://github.com",
		"github.repository": "studio/operator", "github.event.repository.visibility": "public",
	}
	play := func(changes contexts) *job {
		given := maps.Clone(scheduled)
		maps.Copy(given, changes)
		return runWorkflow(t, origin, "release-agones.yaml", given)
	}
	state := func() string { return left(t, origin, github, "agones-operator") }

	ship(t, charts, "1.58.0", "1.59.0")
	github.put(gitHubRelease{Tag: "agones-operator-v1.59.0", Draft: true})
	first := play(nil).mustPass()
	const afterFirst = "2 [1.58.0 1.59.0] [v1.58.0 v1.59.0]"
	expectAll(t, "a first release", fmt.Sprint(state(), first.used, first.outputs["versions"]), afterFirst, "[actions/checkout@v5]1.58.0 1.59.0")
	expectAll(t, "its summary", first.summary(), "Published: 1.58.0, 1.59.0", "## Agones 1.58.0 to 1.59.0\n")
	expectAll(t, "its notes", github.get("agones-operator-v1.58.0").Body, "## Agones 1.58.0\n", "agones-controller:1.58.0", "`Fleet`")
	published := tags(t, registry)
	maps.DeleteFunc(published, func(tag, _ string) bool { return strings.Contains(tag, ":sha256-") })

	writes.Store(0)
	expectAll(t, "a pending tag", play(contexts{"vars.VERSIONS": "v1.60.0"}).mustPass().summary(), "Pending:   1.60.0")
	ship(t, charts, "1.58.0", "1.59.0", "1.60.0")
	expectAll(t, "a pull request's plan", play(contexts{"github.event_name": "pull_request"}).mustPass().summary(),
		"Add:       "+registry+"/agones:v1.60.0", "## Agones 1.59.0 to 1.60.0", "agones-controller:1.60.0", "### Operator's RBAC", "### CRDs")
	t.Setenv("KUBEBUILDER_ASSETS", t.TempDir())
	expectAll(t, "a release that cannot test", fmt.Sprint(play(contexts{"vars.FLAGS": ""}).failure), "KUBEBUILDER_ASSETS must name")
	if state() != afterFirst || writes.Load() != 0 {
		t.Fatalf("runs that were to publish nothing wrote %d manifests, and left %s", writes.Load(), state())
	}

	// The workflow's file has been renamed, so it signs the catalog that it finds.
	instance.LogIn(t, renamed)
	next := play(contexts{"vars.PAGES": "true", "vars.CATALOG": published["agones-operator-catalog:latest"]}).mustPass()
	expectAll(t, "the page", fmt.Sprint(next.used, fixture.ReadFile(t, next.temp+"/page/index.html")), "deploy-pages", "--certificate-identity "+renamed)
	now := tags(t, registry)
	expectOnlyLatestMoved(t, published, now)
	expectAll(t, "a new tag", state(), "3 [1.58.0 1.59.0 1.60.0] [v1.58.0 v1.59.0 v1.60.0]")
	expectAll(t, "its output", next.outputs["catalog"], registry+"/agones-operator-catalog@"+now["agones-operator-catalog:latest"])
	assets := github.get("agones-operator-v1.60.0").files
	expectAll(t, "bundle.yaml", assets["bundle.yaml"], "/adopted/agones@"+now["agones:v1.60.0"])
	expectAll(t, "the schema", assets["kustomize-schema.json"], "GameServerSet")
	run(t, harness.Binary(), append([]string{"verify", "--registry", registry}, instance.VerifyingFlags(renamed)...)...)
}

func TestTheActionRunsNoBinaryWithAnotherChecksum(t *testing.T) {
	github := newGitHub(t)
	github.put(gitHubRelease{Tag: "v9.9.9", files: map[string]string{
		"agones-olm-linux-amd64": "#!/bin/sh\ntouch ran\n", "SHA256SUMS": fmt.Sprintf("%064d  agones-olm-linux-amd64\n", 0),
	}})

	j := newJob(t)
	j.run([]step{{Uses: "agones-operator/agones-olm@v9.9.9"}}, contexts{})
	expectAll(t, "the failure", fmt.Sprint(j.failure), "did NOT match")
	if ran, _ := filepath.Glob(j.workspace + "/*"); len(ran) > 0 || len(j.used) > 0 {
		t.Errorf("the job went on: %q %q", ran, j.used)
	}
}

// actionlint reads workflows, and no action's steps. So it gets those as a workflow.
func TestActionlintPassesTheActionsSteps(t *testing.T) {
	action := fixture.ReadFile(t, harness.Checkout()+"/action.yml")
	_, steps, _ := strings.Cut(action, "  using: composite\n")
	workflow := "on:\n  workflow_call:\n    inputs:\n"
	for name := range readYAML[struct{ Inputs map[string]any }](t, harness.Checkout()+"/action.yml").Inputs {
		workflow += "      " + name + ": {type: string}\n"
	}
	workflow += "jobs:\n action:\n  runs-on: ubuntu-24.04\n" + steps

	lint := exec.Command("actionlint", "-")
	lint.Stdin = strings.NewReader(workflow)
	harness.Output(t, lint)
}

// Our own workflow builds the tool. One version fails, and the other is still announced and committed.
func TestOurReleaseWorkflow(t *testing.T) {
	registry, charts := harness.Registry(t)+"/workflow", t.TempDir()
	private, public := fixture.KeyPair(t)
	github := newGitHub(t)
	origin := newOrigin(t, harness.CopyOfSource(t, ".github", "action.yml", ".gitignore", ".gitattributes"))
	fixture.WriteRepository(t, charts, "agones", map[string][]byte{
		"1.59.0": []byte(fixture.ReadFile(t, harness.UpstreamChart("1.59.0"))),
		"1.60.0": realChart(t, "1.60.0").With("templates/broken.yaml", `{{ fail "broken" }}`).Archive(t),
	})

	j := runWorkflow(t, origin, "release.yaml", contexts{
		"github.repository":       "agones-operator/agones-olm",
		"vars.REGISTRY":           registry,
		"vars.CATALOG_BASE":       "scratch " + hostPlatform + " " + skipTests,
		"vars.CHART_REPOSITORY":   charts,
		"secrets.COSIGN_KEY":      private,
		"secrets.COSIGN_PASSWORD": fixture.KeyPassword,
	})
	expectAll(t, "the failure", fmt.Sprint(j.failure), "Release: exit status 1", "broken")
	expectAll(t, "the run", fmt.Sprint(left(t, origin, github, "agones-operator"), j.used), "2 [1.59.0] [v1.59.0]", "actions/setup-go")
	expectAll(t, "the summary", j.summary(), "Published: 1.59.0", "broken")
	t.Setenv("PUBLIC_KEY", public)
	run(t, harness.Binary(), "verify", "--registry", registry, "--key", "env://PUBLIC_KEY")
}

func TestGitLabPipeline(t *testing.T) {
	p := newSampleProject(t, "gitlab")
	harness.Output(t, p.command("init", "--ci=gitlab", maintainer))
	origin := newOrigin(t, p.dir)
	type pipelineJob struct{ Script []string }
	pipeline := readYAML[struct{ Plan, Release pipelineJob }](t, p.dir+"/.gitlab-ci.yml")

	for _, each := range []pipelineJob{pipeline.Plan, pipeline.Release, pipeline.Release} {
		j := newJob(t)
		run(t, "git", "clone", "--quiet", origin, j.workspace)
		fixture.WriteFile(t, j.temp+"/path", filepath.Dir(harness.Binary()))
		j.runShell(step{Run: "set -- " + skipTests + "\n" + strings.Join(each.Script, "\n"), Env: map[string]string{
			"CI_COMMIT_BRANCH": "main", "CI_SERVER_HOST": "gitlab.example.com", "GITLAB_USER_EMAIL": "test@example.com",
		}}, contexts{})
		j.mustPass()
		expectAll(t, "the summary", fixture.ReadFile(t, j.workspace+"/announce/summary.md"), p.catalog())
	}
	expectAll(t, "the repository", left(t, origin, &gitHub{}, "sample-operator"), "2 [1.0.0 1.1.0 1.1.1 1.2.0]")
}

// The steps that run make only show their commands, since they would run these very tests, and compile for four platforms.
// TestAReleasedBinaryNeedsNoGo runs the program that publishes the image.
func TestBinariesWorkflow(t *testing.T) {
	github, j := newGitHub(t), newJob(t)
	run(t, "cp", harness.Checkout()+"/Makefile", j.workspace)
	built := []string{"SHA256SUMS", "agones-olm-linux-amd64"}
	for _, name := range built {
		fixture.WriteFile(t, j.workspace+"/bin/"+name, "built")
	}

	useFakeCompiler(t)
	t.Setenv("MAKEFLAGS", "--dry-run")
	t.Setenv("GH_REPO", "agones-operator/agones-olm")
	j.run(stepsOf(t, harness.Checkout()+"/.github/workflows/binaries.yaml", "build"), contexts{"github.ref_name": "v9.9.9"})
	j.mustPass()
	if attached := slices.Sorted(maps.Keys(github.get("v9.9.9").files)); !slices.Equal(attached, built) {
		t.Errorf("the release has %q", attached)
	}
}
