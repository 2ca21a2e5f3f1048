package patch_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/patch"
)

const (
	server = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: server, labels: {tier: back}}, spec: {template: {spec: {containers: [{name: a, image: a}, {name: b, image: b}]}}}}`
	lobby  = `{apiVersion: example.com/v1, kind: Lobby, metadata: {name: server, namespace: games}, spec: {maps: [a, b]}}`
)

func parse(t *testing.T, texts ...string) []*unstructured.Unstructured {
	t.Helper()
	objects := make([]*unstructured.Unstructured, len(texts))
	for i, text := range texts {
		if err := yaml.Unmarshal([]byte(text), &objects[i]); err != nil {
			t.Fatal(err)
		}
	}
	return objects
}

func TestAccepts(t *testing.T) {
	newImage := strings.Replace(server, "image: b", "image: c", 1)
	const containers = "spec: {template: {spec: {containers: [{name: b, image: c}]}}}"
	for name, c := range map[string]struct {
		patch.Patch
		want []string
	}{
		"a list is merged by its key": {patch.Patch{Patch: containers, Target: patch.Target{LabelSelector: "tier=back"}}, []string{newImage, lobby}},
		"a patch names its object":    {patch.Patch{Patch: "kind: Deployment\r\nmetadata: {name: server}\r\n" + containers}, []string{newImage, lobby}},
		"the target wins over a name": {patch.Patch{Patch: "metadata: {name: any}\n" + containers, Target: patch.Target{Namespace: "own"}}, []string{newImage, lobby}},
		"an unknown kind's list":      {patch.Patch{Patch: "spec: {maps: [c]}", Target: patch.Target{Group: "example.*"}}, []string{server, strings.Replace(lobby, "a, b", "c", 1)}},
		"operations": {
			patch.Patch{Patch: "- {op: add, path: /spec/maps/-, value: c}", Target: patch.Target{Kind: "Lobby"}},
			[]string{server, strings.Replace(lobby, "a, b", "a, b, c", 1)},
		},
		"a deletion": {patch.Patch{Patch: "$patch: delete", Target: patch.Target{Kind: "Lobby"}}, []string{server, "null"}},
	} {
		objects := parse(t, server, lobby)
		got, err := c.Apply(objects, "own")
		if diff := cmp.Diff(parse(t, c.want...), got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
		if !cmp.Equal(objects, parse(t, server, lobby)) {
			t.Errorf("%s: the originals have changed", name)
		}
	}
}

func TestRefuses(t *testing.T) {
	lobbies := patch.Target{Kind: "Lobby"}
	for want, p := range map[string]patch.Patch{
		`nothing that matches {"name":"serve"}`: {Patch: "spec: {}", Target: patch.Target{Name: "serve"}},
		"needs a target, or":                    {Patch: "spec: {}"},
		"a JSON patch needs a target":           {Patch: "[{op: remove, path: /spec}]"},
		"neither part of an object":             {Patch: "", Target: lobbies},
		"line 2":                                {Patch: "spec:\n\tmaps: []", Target: lobbies},
		"Lobby server: ":                        {Patch: "[{op: remove, path: /spec/other}]", Target: lobbies},
		"kind, name or namespace":               {Patch: "[{op: replace, path: /metadata/name, value: x}]", Target: lobbies},
		"its target: ":                          {Patch: "spec: {}", Target: patch.Target{Name: "("}},
	} {
		if _, err := p.Apply(parse(t, server, lobby), "own"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v, want %q", p, err, want)
		}
	}
}
