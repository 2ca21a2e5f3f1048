//go:build real

package release

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

// ghStandIn keeps releases as folders, because the real gh speaks only to GitHub.
// They are immutable there: a release gets its files when it is created, or never.
const ghStandIn = `#!/bin/bash
set -eu
release=$RELEASES/$3
case "$1 $2" in
"release view") test -d "$release" && if [[ -f $release/draft ]]; then echo true; else echo false; fi ;;
"release delete") rm "$release/draft" && rmdir "$release" ;;
"release create") mkdir "$release" && for arg; do if [[ -f $arg ]]; then cp "$arg" "$release"; fi; done ;;
*) exit 2 ;;
esac
`

// runner plays GitHub Actions for the steps that are shell. Each run starts from a fresh clone.
type runner struct {
	origin, releases, bin string
	// context gives each expression in the workflow its value.
	context map[string]string
}

func newRunner(t *testing.T, origin string, context map[string]string) *runner {
	r := &runner{origin: origin, releases: t.TempDir(), bin: t.TempDir(), context: context}
	fixture.Must(t, os.WriteFile(r.bin+"/gh", []byte(ghStandIn), 0o755))
	return r
}

type job struct {
	Env   map[string]string
	Steps []jobStep
}

type jobStep struct {
	Name, Run string
	Env       map[string]string
}

func readJob(t *testing.T, file, name string) job {
	t.Helper()
	text := fixture.ReadFile(t, harness.Checkout()+"/.github/workflows/"+file)

	var workflow struct{ Jobs map[string]job }
	fixture.Must(t, yaml.Unmarshal([]byte(text), &workflow))
	return workflow.Jobs[name]
}

// run returns the job's summary.
func (r *runner) run(t *testing.T) string {
	t.Helper()
	workspace := t.TempDir()
	run(t, "git", "clone", "--quiet", r.origin, workspace)
	temp := t.TempDir()
	fixture.WriteFile(t, temp+"/summary", "")

	job := readJob(t, "release.yaml", "release")
	for _, step := range job.Steps {
		if step.Run != "" {
			r.runStep(t, job, step, workspace, temp)
		}
	}
	return fixture.ReadFile(t, temp+"/summary")
}

func (r *runner) runStep(t *testing.T, job job, step jobStep, workspace, temp string) {
	t.Helper()
	if strings.Contains(step.Run, "${{") {
		t.Errorf("%s splices an expression into shell", step.Name)
	}

	cmd := exec.Command("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
	cmd.Dir = workspace
	cmd.Env = append(cmd.Environ(),
		"PATH="+r.bin+":"+os.Getenv("PATH"),
		"RELEASES="+r.releases,
		"RUNNER_TEMP="+temp,
		"GITHUB_WORKSPACE="+workspace,
		"GITHUB_STEP_SUMMARY="+temp+"/summary",
		"GITHUB_REPOSITORY=example/agones-olm")
	cmd.Env = append(cmd.Env, r.resolve(t, job.Env)...)
	cmd.Env = append(cmd.Env, r.resolve(t, step.Env)...)
	harness.Output(t, cmd)
}

// resolve gives each variable the value of the first name in its expression.
func (r *runner) resolve(t *testing.T, env map[string]string) []string {
	t.Helper()
	var settings []string
	for name, expression := range env {
		value, known := r.context[strings.Fields(expression)[1]]
		if !known {
			t.Fatalf("the test has no value for %s", expression)
		}
		settings = append(settings, name+"="+value)
	}
	return settings
}

// outcome is what the runs so far have left on GitHub. Each list has spaces between its items.
type outcome struct{ commits, bundles, releases string }

func (r *runner) outcome(t *testing.T) outcome {
	t.Helper()
	words := func(name string, args ...string) string {
		return strings.Join(strings.Fields(run(t, name, args...)), " ")
	}
	return outcome{
		commits:  words("git", "-C", r.origin, "rev-list", "--count", "main"),
		bundles:  words("git", "-C", r.origin, "ls-tree", "--name-only", "main:bundles/agones-operator"),
		releases: words("ls", r.releases),
	}
}
