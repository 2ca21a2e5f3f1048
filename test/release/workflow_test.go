//go:build real

package release

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

// ghStandIn keeps releases as folders, because the real gh speaks only to GitHub.
const ghStandIn = `#!/bin/bash
set -eu
release=$RELEASES/$3
case "$1 $2" in
"release view") test -d "$release" ;;
"release create") mkdir "$release" && cp notes.md "$release" ;;
"release upload") cp "${@: -2}" "$release/" ;;
*) exit 2 ;;
esac
`

// runner plays GitHub Actions for the steps that are shell. Each run starts from a fresh clone.
type runner struct {
	origin, releases, bin string
	// context gives each expression in the workflow its value.
	context map[string]string
}

func (r *runner) run(t *testing.T) (summary string) {
	t.Helper()
	var workflow struct {
		Jobs map[string]struct {
			Env   map[string]string
			Steps []struct {
				Name, Run string
				Env       map[string]string
			}
		}
	}
	fixture.Must(t, yaml.Unmarshal([]byte(fixture.ReadFile(t, harness.Checkout()+"/.github/workflows/release.yaml")), &workflow))
	workspace, temp := t.TempDir(), t.TempDir()
	run(t, "git", "clone", "--quiet", r.origin, workspace)
	fixture.WriteFile(t, temp+"/summary", "")
	job := workflow.Jobs["release"]
	for _, step := range job.Steps {
		if strings.Contains(step.Run, "${{") {
			t.Errorf("%s splices an expression into shell", step.Name)
		}
		if step.Run == "" {
			continue
		}
		cmd := exec.Command("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
		cmd.Dir = workspace
		cmd.Env = append(cmd.Environ(), "PATH="+r.bin+":"+os.Getenv("PATH"), "RELEASES="+r.releases, "RUNNER_TEMP="+temp,
			"GITHUB_WORKSPACE="+workspace, "GITHUB_STEP_SUMMARY="+temp+"/summary", "GITHUB_REPOSITORY=example/agones-olm")
		for _, env := range []map[string]string{job.Env, step.Env} {
			for name, expression := range env {
				value, known := r.context[strings.Fields(expression)[1]]
				if !known {
					t.Fatalf("the test has no value for %s", expression)
				}
				cmd.Env = append(cmd.Env, name+"="+value)
			}
		}
		harness.Output(t, cmd)
	}
	return fixture.ReadFile(t, temp+"/summary")
}

// newOrigin commits the checkout's source to a new repository, with a config that reaches only loopback.
func newOrigin(t *testing.T, operands string) string {
	seed, origin := t.TempDir(), t.TempDir()
	for _, name := range strings.Fields("cmd config pkg go.mod go.sum Makefile .gitignore .gitattributes") {
		run(t, "cp", "-r", filepath.Join(harness.Checkout(), name), seed)
	}
	mirrors := ""
	for _, host := range []string{"us-docker.pkg.dev", "gcr.io", "docker.io"} {
		mirrors += fmt.Sprintf("{source: %s, mirror: %s/mirror}, ", host, operands)
	}
	fixture.WriteFile(t, seed+"/config/agones.yaml", strings.NewReplacer(
		"\noperator:\n", "\noperator:\n  baseImage: "+operands+"/base/runtime:v1\n", "\nimages:\n", "\nimages:\n  mirrors: ["+mirrors+"]\n",
	).Replace(fixture.ReadFile(t, seed+"/config/agones.yaml")))
	run(t, "bash", "-ec", `cd "$0"; git init -q -b main; git add .; git -c user.name=test -c user.email=test@example.com commit -qm Start
		git clone -q --bare . "$1"`, seed, origin)
	return origin
}

func TestReleaseWorkflow(t *testing.T) {
	host, writes := countingProxy(t)
	operands := fixture.NewRegistry(t).Host
	images := strings.Fields("base/runtime:v1 base/opm:v1 mirror/endpoints-release/endpoints-runtime:2 mirror/alpine/kubectl:1.34.2 mirror/alpine/kubectl:1.35.4")
	for name := range strings.FieldsSeq("allocator controller extensions ping processor sdk") {
		for version := range strings.FieldsSeq("1.58.0 1.59.0 1.60.0") {
			images = append(images, "mirror/agones-images/release/agones-"+name+":"+version)
		}
	}
	for _, image := range images {
		fixture.Base{Architectures: []string{"amd64", "arm64"}}.Push(t, operands+"/"+image)
	}
	charts, archives := t.TempDir(), map[string][]byte{}
	upstreamShips := func(versions ...string) {
		for _, version := range versions {
			archives[version] = []byte(fixture.ReadFile(t, harness.StockChart(version)))
		}
		fixture.WriteRepository(t, charts, "agones", archives)
	}
	r := &runner{origin: newOrigin(t, operands), releases: t.TempDir(), bin: t.TempDir(), context: map[string]string{
		"vars.REGISTRY": host + "/workflow", "vars.CATALOG_BASE": operands + "/base/opm:v1",
		"vars.CHART_REPOSITORY": "http://" + fixture.Serve(t, http.FileServer(http.Dir(charts))),
		"inputs.version":        "", "secrets.QUAY_USERNAME": "org+robot", "secrets.QUAY_PASSWORD": "password", "github.token": "token",
	}}
	fixture.Must(t, os.WriteFile(r.bin+"/gh", []byte(ghStandIn), 0o755))
	state := func() string {
		return run(t, "bash", "-ec", `git -C "$0" rev-list --count main; git -C "$0" ls-tree --name-only main:bundles/agones-operator; ls "$1"`, r.origin, r.releases)
	}

	upstreamShips("1.58.0", "1.59.0")
	summary := r.run(t)
	first, published := state(), tags(t, host+"/workflow")
	if first != "2\n1.58.0\n1.59.0\nagones-operator-v1.58.0\nagones-operator-v1.59.0\n" || !strings.Contains(summary, "## Agones 1.58.0 to 1.59.0") {
		t.Fatalf("after the first release:\n%s%s", first, summary)
	}

	for _, r.context["inputs.version"] = range []string{"", "v1.60.0"} {
		writes.Store(0)
		if summary = r.run(t); state() != first || writes.Load() != 0 || summary != "" {
			t.Fatalf("with nothing new, %d manifests were written:\n%s%s", writes.Load(), state(), summary)
		}
	}

	upstreamShips("1.60.0")
	summary = r.run(t)
	if got := state(); got != "3\n1.58.0\n1.59.0\n1.60.0\nagones-operator-v1.58.0\nagones-operator-v1.59.0\nagones-operator-v1.60.0\n" ||
		!strings.HasPrefix(summary, "## Agones 1.59.0 to 1.60.0") {
		t.Fatalf("after one new version:\n%s%s", got, summary)
	}
	now := tags(t, host+"/workflow")
	if maps.DeleteFunc(published, func(tag, digest string) bool { return now[tag] == digest }); len(published) != 1 {
		t.Errorf("moved: %v", published)
	}
	assets := r.releases + "/agones-operator-v1.60.0/"
	if !strings.Contains(fixture.ReadFile(t, assets+"bundle.yaml"), "/workflow/agones@"+now["agones:v1.60.0"]) ||
		!strings.Contains(fixture.ReadFile(t, assets+"kustomize-schema.json"), "GameServerSet") {
		t.Error("the assets are not those of the published version")
	}
}
