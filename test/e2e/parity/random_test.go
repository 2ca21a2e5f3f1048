//go:build real

package parity

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

// ingredients has a folder of chart files for each. Every chart has those of base.
const ingredients = "testdata/ingredients"

// randomChart mixes a chart from the ingredients, and takes it through random steps.
func randomChart(seed uint64) test {
	return func(t *testing.T, shared *harness.Cluster) {
		random := rand.New(rand.NewPCG(seed, 0))
		chart := mix(t, random, fmt.Sprint("seed", seed))
		steps := randomSteps(random)
		t.Cleanup(func() {
			if t.Failed() {
				t.Logf("the chart has %q, and these hooks:\n%s", slices.Sorted(maps.Keys(chart.Files)), chart.Files[hooksFile])
			}
		})

		next := chart.As("1.1.0")
		scenario{charts: []fixture.Chart{chart, next}, volatile: []string{"rollme"}, replace: true, script: func(t *testing.T, r *run) {
			for _, step := range steps {
				step(t, r)
			}
			r.remove(t)
		}}.compare(t, shared)
	}
}

const hooksFile = "templates/hooks.yaml"

func mix(t *testing.T, random *rand.Rand, name string) fixture.Chart {
	folders, err := os.ReadDir(ingredients)
	harness.Check(t, err)

	chart := fixture.Chart{Name: name, Version: "1.0.0", Files: map[string][]byte{}}
	for _, folder := range folders {
		if folder.Name() != "base" && random.IntN(2) == 0 {
			continue
		}
		for file, text := range filesIn(t, filepath.Join(ingredients, folder.Name())) {
			// The charts share a cluster, so what has no namespace is named after its chart.
			chart = chart.With(file, strings.ReplaceAll(string(text), "CHART", name))
		}
	}

	var hooks []string
	for _, letter := range random.Perm(26)[:2+random.IntN(5)] {
		hooks = append(hooks, randomHook(random, fmt.Sprintf("hook-%c", 'a'+letter)))
	}
	return chart.With(hooksFile, strings.Join(hooks, "---\n")).
		With("Chart.yaml", "{apiVersion: v2, name: "+name+", version: 1.0.0, description: A random chart}\n")
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func randomHook(random *rand.Rand, name string) string {
	const job = "spec:\n  {{- include \"job.pod\" . }}\n"
	type shape struct{ apiVersion, kind, suffix, body string }
	hook := oneOf(random,
		shape{"batch/v1", "Job", "", job},
		shape{"batch/v1", "Job", "", job + "  ttlSecondsAfterFinished: 1\n"},
		shape{"batch/v1", "Job", "-migrate-{{ randAlphaNum 5 | lower }}", job},
		shape{"v1", "ConfigMap", "", "data: {greeting: {{ .Values.greeting | quote }} }\n"},
		shape{"v1", "Secret", "", "stringData: {password: {{ randAlphaNum 10 | quote }} }\n"},
		shape{"v1", "ServiceAccount", "", ""},
		shape{"rbac.authorization.k8s.io/v1", "Role", "", "rules: [{apiGroups: [''], resources: [configmaps], verbs: [get]}]\n"},
	)
	events := oneOf(random, "pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-delete", "post-delete",
		"pre-install,pre-upgrade", "pre-install,pre-upgrade", "post-install,post-upgrade", "post-upgrade,pre-delete")

	text := fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata:\n  name: %s%s\n  annotations:\n", hook.apiVersion, hook.kind, name, hook.suffix)
	text += fmt.Sprintf("    helm.sh/hook: %s\n    helm.sh/hook-weight: '%d'\n", events, oneOf(random, -5, 0, 0, 2, 10))
	if policy := oneOf(random, "", "before-hook-creation", "hook-succeeded", "before-hook-creation,hook-succeeded"); policy != "" {
		text += "    helm.sh/hook-delete-policy: " + policy + "\n"
	}
	return text + hook.body
}

// randomSteps are an install, and then edits, restarts and one upgrade in any order.
func randomSteps(random *rand.Rand) []func(*testing.T, *run) {
	restart := func(t *testing.T, r *run) { r.restart(t) }
	upgrade := func(t *testing.T, r *run) { r.upgrade(t, "1.1.0") }
	edit := func(number int) func(*testing.T, *run) {
		values := randomValues(random, number)
		return func(t *testing.T, r *run) { r.apply(t, values) }
	}

	steps := []func(*testing.T, *run){edit(0), edit(1), edit(2), edit(3), restart, restart, upgrade}
	later := steps[1:]
	random.Shuffle(len(later), func(i, j int) { later[i], later[j] = later[j], later[i] })
	return steps
}

// randomValues differ for each number, because the same spec again is an upgrade only to Helm.
func randomValues(random *rand.Rand, number int) string {
	var variables []map[string]string
	for range random.IntN(4) {
		name := oneOf(random, "LOG_LEVEL", "PORT", "EXTRA")
		variables = append(variables, map[string]string{"name": name, "value": oneOf(random, "", "a", "b")})
	}

	values := map[string]any{
		"unused":   number,
		"greeting": oneOf(random, "hello", "hi"),
		"region":   oneOf(random, "north", "south"),
		"udp":      oneOf(random, true, false),
		"optional": oneOf(random, true, false),
		"players":  oneOf(random, []string{"ada"}, []string{"alan", "ada"}, []string{"ada", "grace", "alan"}),
	}
	if len(variables) > 0 {
		values["extraEnv"] = variables
	}
	text, _ := json.Marshal(values) // they are all of JSON's own types
	return string(text)
}
