//go:build real

package release

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

type step struct {
	ID, Name, If, Uses, Run string
	With, Env               map[string]string
}

func readYAML[T any](t *testing.T, file string) (content T) {
	t.Helper()
	fixture.Must(t, yaml.Unmarshal([]byte(fixture.ReadFile(t, file)), &content))
	return content
}

func stepsOf(t *testing.T, workflow, job string) []step {
	t.Helper()
	return readYAML[struct {
		Jobs map[string]struct{ Steps []step }
	}](t, workflow).Jobs[job].Steps
}

// job plays GitHub Actions for one run. Of other people's actions it only notes the names.
type job struct {
	t               *testing.T
	workspace, temp string
	// used lists other people's actions, and outputs holds those of ours.
	used    []string
	outputs map[string]string
	// failure is the first step's that has failed, with what it printed.
	failure error
}

// runWorkflow runs a job in a fresh clone.
func runWorkflow(t *testing.T, origin, file string, given contexts) *job {
	t.Helper()
	j := newJob(t)
	run(t, "git", "clone", "--quiet", origin, j.workspace)
	j.run(stepsOf(t, j.workspace+"/.github/workflows/"+file, "release"), given)
	return j
}

func newJob(t *testing.T) *job {
	j := &job{t: t, workspace: t.TempDir(), temp: t.TempDir(), outputs: map[string]string{}}
	fixture.WriteFile(t, j.temp+"/summary", "")
	fixture.WriteFile(t, j.temp+"/path", "")
	return j
}

func (j *job) summary() string { return fixture.ReadFile(j.t, j.temp+"/summary") }

func (j *job) mustPass() *job {
	j.t.Helper()
	fixture.Must(j.t, j.failure)
	return j
}

// run returns the contexts as the last step has left them.
func (j *job) run(steps []step, given contexts) contexts {
	known := maps.Clone(given)
	for _, s := range steps {
		outlastsFailure := strings.Contains(s.If, "cancelled()")
		isSkipped := j.failure != nil && !outlastsFailure || known.expand(s.If) == "false"
		_, ref, isOurs := strings.Cut(s.Uses, "agones-operator/agones-olm@")
		switch {
		case isSkipped:
		case s.Uses == "./":
			j.runAction(j.workspace, "", s, known)
		case isOurs:
			j.runAction(harness.Checkout(), ref, s, known)
		case s.Uses != "":
			j.used = append(j.used, s.Uses)
		default:
			j.runShell(s, known)
		}
	}
	return known
}

func (j *job) runAction(dir, ref string, s step, outer contexts) {
	action := readYAML[struct {
		Inputs  map[string]struct{ Default string }
		Outputs map[string]struct{ Value string }
		Runs    struct{ Steps []step }
	}](j.t, dir+"/action.yml")

	inner := maps.Clone(outer)
	inner["github.action_path"], inner["github.action_ref"], inner["github.action_repository"] = dir, ref, "agones-operator/agones-olm"
	for name, input := range action.Inputs {
		inner["inputs."+name] = outer.expand(input.Default)
	}
	for name, value := range s.With {
		if _, exists := action.Inputs[name]; !exists {
			j.t.Errorf("the action has no input %s", name)
		}
		inner["inputs."+name] = outer.expand(value)
	}

	inner = j.run(action.Runs.Steps, inner)
	for name, output := range action.Outputs {
		j.outputs[name] = inner.expand(output.Value)
	}
}

func (j *job) runShell(s step, known contexts) {
	if strings.Contains(s.Run, "${{") {
		j.t.Errorf("%s splices an expression into shell", s.Name)
	}
	fixture.WriteFile(j.t, j.temp+"/output", "")
	path := append(strings.Fields(fixture.ReadFile(j.t, j.temp+"/path")), os.Getenv("PATH"))

	cmd := exec.Command("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", s.Run)
	cmd.Dir = j.workspace
	cmd.Env = append(cmd.Environ(),
		"PATH="+strings.Join(path, string(filepath.ListSeparator)),
		"RUNNER_TEMP="+j.temp,
		"GITHUB_ACTION_PATH="+known["github.action_path"],
		"GITHUB_PATH="+j.temp+"/path",
		"GITHUB_OUTPUT="+j.temp+"/output",
		"GITHUB_STEP_SUMMARY="+j.temp+"/summary")
	for name, value := range s.Env {
		cmd.Env = append(cmd.Env, name+"="+known.expand(value))
	}

	printed, err := cmd.CombinedOutput()
	if err == nil {
		known["steps."+s.ID+".outcome"] = "success"
	} else if j.failure == nil {
		j.failure = fmt.Errorf("%s: %w\n%s", s.Name, err, printed)
	}
	for line := range strings.Lines(fixture.ReadFile(j.t, j.temp+"/output")) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		known["steps."+s.ID+".outputs."+name] = value
	}
}
