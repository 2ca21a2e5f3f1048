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
	"time"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

// ingredients has a folder of chart files for each. Every chart has those of base.
const ingredients = "testdata/ingredients"

// randomChart mixes a chart from about half of the ingredients, and takes it through random steps.
func randomChart(seed uint64) test {
	return func(t *testing.T, shared *harness.Cluster) {
		random := rand.New(rand.NewPCG(seed, 0))
		chart := mix(t, random, fmt.Sprint("seed", seed), 0.5)
		compareMix(t, shared, chart, randomSteps(random))
	}
}

// testEveryIngredient changes what the chart looks up both before and after the first edit.
func testEveryIngredient(t *testing.T, shared *harness.Cluster) {
	random := rand.New(rand.NewPCG(0, 0))
	compareMix(t, shared, mix(t, random, "everything", 1), []step{
		randomEdit(random, 0), changeOutside, restart, randomEdit(random, 1), changeOutside, upgrade, restart,
	})
}

const hooksFile, outsideFile = "templates/hooks.yaml", "templates/outside.yaml"

func compareMix(t *testing.T, shared *harness.Cluster, chart fixture.Chart, steps []step) {
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the chart has %q, and these hooks:\n%s", slices.Sorted(maps.Keys(chart.Files)), chart.Files[hooksFile])
		}
	})

	scenario{
		charts:       []fixture.Chart{chart, chart.As("1.1.0")},
		volatile:     []string{"rollme", "copied"},
		replace:      true,
		ownRevisions: chart.Files[outsideFile] != nil,
		script: func(t *testing.T, r *run) {
			for _, step := range steps {
				step(t, r)
			}
			r.remove(t)
		},
	}.compare(t, shared)
}

// mix takes each ingredient with the probability share.
func mix(t *testing.T, random *rand.Rand, name string, share float64) fixture.Chart {
	folders, err := os.ReadDir(ingredients)
	harness.Check(t, err)

	chart := fixture.Chart{Name: name, Version: "1.0.0", Files: map[string][]byte{}}
	for _, folder := range folders {
		if folder.Name() != "base" && random.Float64() >= share {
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

type step func(t *testing.T, r *run)

// randomSteps are an install, and then the others in any order.
func randomSteps(random *rand.Rand) []step {
	steps := []step{randomEdit(random, 0), randomEdit(random, 1), randomEdit(random, 2), restart, restart, upgrade, changeOutside}
	later := steps[1:]
	random.Shuffle(len(later), func(i, j int) { later[i], later[j] = later[j], later[i] })
	return steps
}

func restart(t *testing.T, r *run) { r.restart(t) }

func upgrade(t *testing.T, r *run) { r.upgrade(t, "1.1.0") }

// changeOutside changes a ConfigMap that one ingredient looks up. The operator must copy it, and do nothing else.
func changeOutside(t *testing.T, r *run) {
	r.step(t, "a change outside the release", func() {
		value := fmt.Sprint("at-", time.Now().UnixNano())
		r.Put(t, r.Product.Namespace, "{apiVersion: v1, kind: ConfigMap, metadata: {name: outside}, data: {value: "+value+"}}")
		if r.isOperator() && r.kubectl(t, "get", "configmaps/copy", "--ignore-not-found") != "" {
			r.Nudge(t)
			r.awaitField(t, "configmaps/copy", ".data.copied", value)
		}
	})
}

func randomEdit(random *rand.Rand, number int) step {
	values := randomValues(random, number)
	return func(t *testing.T, r *run) { r.apply(t, values) }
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
