package apply

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/test/fixture"
)

const (
	service    = "{apiVersion: v1, kind: Service, metadata: {name: a}, spec: "
	pod        = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: "
	deployment = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: "
	account    = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}, imagePullSecrets: "
	custom     = "{apiVersion: example.com/v1, kind: Lobby, metadata: {name: a}, spec: "
)

func parse(t *testing.T, text string) *Object {
	t.Helper()
	parsed := &Object{}
	fixture.Must(t, yaml.Unmarshal([]byte(text), parsed))
	return parsed
}

func env(variables string) string { return "{containers: [{name: a, env: [" + variables + "]}]}" }

func TestMergeSettlesOnAnyVariables(t *testing.T) {
	chance := rand.New(rand.NewPCG(1, 2))
	withVariables := func(names string) *Object {
		var variables []string
		for range chance.IntN(7) {
			variables = append(variables, fmt.Sprintf("{name: %c, value: '%d'}", names[chance.IntN(len(names))], chance.IntN(3)))
		}
		return parse(t, pod+env(strings.Join(variables, ","))+"}")
	}
	variablesOf := func(o *Object, names string) []any {
		containers, _, _ := unstructured.NestedSlice(o.Object, "spec", "containers")
		return slices.DeleteFunc(containers[0].(map[string]any)["env"].([]any), func(v any) bool {
			return !strings.Contains(names, v.(map[string]any)["name"].(string))
		})
	}

	for range 500 {
		earlier, desired := withVariables("ABCD"), withVariables("ABCD")
		m := mergersFor(desired)[0]
		added := withVariables("PQ")
		live := m.merge(nil, earlier, added)

		merged := m.merge([]*Object{earlier}, desired, live)
		diff := cmp.Diff(variablesOf(desired, "ABCD"), variablesOf(merged, "ABCD")) +
			cmp.Diff(variablesOf(added, "PQ"), variablesOf(merged, "PQ"), cmpopts.SortSlices(func(a, b any) bool { return fmt.Sprint(a) < fmt.Sprint(b) })) +
			cmp.Diff(merged, m.merge([]*Object{earlier}, desired, merged))
		if diff != "" {
			t.Fatalf("from %v to %v:\n%s", live, desired, diff)
		}
	}
}

func TestMerge(t *testing.T) {
	for name, c := range map[string]struct {
		kind                string
		earlier             []string
		desired, live, want string
	}{
		"an edited field is reset": {
			kind: service, desired: "{type: NodePort}", live: "{type: ClusterIP}", want: "{type: NodePort}",
		},
		"a field that others added stays": {
			kind: service, desired: "{type: NodePort}", live: "{clusterIP: None}", want: "{type: NodePort, clusterIP: None}",
		},
		"an item that others added stays": {
			kind: service, desired: "{ports: [{port: 1}]}", live: "{ports: [{port: 1}, {port: 2}]}", want: "{ports: [{port: 1}, {port: 2}]}",
		},
		"what any earlier revision had goes": {
			kind: service, earlier: []string{"{selector: {a: x}}", "{selector: {b: x}}"},
			desired: "{selector: {c: x}}", live: "{selector: {a: x, b: x, d: x}}", want: "{selector: {c: x, d: x}}",
		},
		"a port of another protocol is another port": {
			kind: service, desired: "{ports: [{port: 1}, {port: 1, protocol: UDP}]}", live: "{ports: [{port: 1, protocol: TCP, nodePort: 9}]}",
			want: "{ports: [{port: 1, protocol: TCP, nodePort: 9}, {port: 1, protocol: UDP}]}",
		},
		"a repeated variable is repeated, and another's stays": {
			kind: pod, desired: env("{name: A, value: a}, {name: B}, {name: A, value: b}"), live: env("{name: A, value: a}, {name: X}, {name: B}"),
			want: env("{name: A, value: a}, {name: X}, {name: B}, {name: A, value: b}"),
		},
		"a repeat that the chart has dropped goes": {
			kind: pod, earlier: []string{env("{name: A, value: a}, {name: A, value: b}")},
			desired: env("{name: A, value: a}"), live: env("{name: A, value: a}, {name: A, value: b}"), want: env("{name: A, value: a}"),
		},
		"another strategy loses the old one's defaults": {
			kind: deployment, desired: "{strategy: {type: Recreate}}", live: "{strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}}",
			want: "{strategy: {type: Recreate}}",
		},
		"the same strategy keeps them": {
			kind: deployment, desired: "{strategy: {type: RollingUpdate}}", live: "{strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}}",
			want: "{strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}}",
		},
		"a volume of another source loses the old one": {
			kind: pod, desired: "{volumes: [{name: a, emptyDir: {}}]}", live: "{volumes: [{name: a, secret: {secretName: s}}]}",
			want: "{volumes: [{name: a, emptyDir: {}}]}",
		},
		"the chart's last annotation goes without another's": {
			kind: deployment, earlier: []string{"{template: {metadata: {annotations: {ours: x}}}}"}, desired: "{template: {metadata: {}}}",
			live: "{template: {metadata: {annotations: {ours: x, theirs: x}}}}", want: "{template: {metadata: {annotations: {theirs: x}}}}",
		},
		"a platform's pull secret stays": {
			kind: account, earlier: []string{"[{name: old}]"}, desired: "[{name: new}]", live: "[{name: old}, {name: theirs}]", want: "[{name: theirs}, {name: new}]",
		},
		"an added argument is drift": {
			kind: pod, desired: "{containers: [{name: a, args: [x]}]}", live: "{containers: [{name: a, args: [x, z]}]}", want: "{containers: [{name: a, args: [x]}]}",
		},
		"an unknown kind's list is replaced": {
			kind: custom, desired: "{maps: [a]}", live: "{maps: [b], theirs: 1}", want: "{maps: [a], theirs: 1}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			withSpec := func(spec string) *Object { return parse(t, c.kind+spec+"}") }
			var earlier []*Object
			for _, spec := range c.earlier {
				earlier = append(earlier, withSpec(spec))
			}

			live := withSpec(c.live)
			merged := mergersFor(live)[0].merge(earlier, withSpec(c.desired), live)
			if diff := cmp.Diff(withSpec(c.want), merged); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestNoteRemovesAFieldWithoutHistory(t *testing.T) {
	live := noted(parse(t, service+"{selector: {a: x, b: x}}}"))
	merged := mergersFor(live)[0].merge(nil, noted(parse(t, service+"{selector: {a: x}}}")), live)

	selector, _, _ := unstructured.NestedStringMap(merged.Object, "spec", "selector")
	if diff := cmp.Diff(map[string]string{"a": "x"}, selector); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestNoteHoldsNoData(t *testing.T) {
	secret := noted(parse(t, "{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {password: c2VjcmV0}}"))
	note := secret.GetAnnotations()[appliedAnnotation]
	if !strings.Contains(note, "password") || strings.Contains(note, "c2VjcmV0") {
		t.Errorf("the note is %s, want the key without its value", note)
	}
}

func TestWebhooksAreRemovedBeforeTheirServer(t *testing.T) {
	refs := []Ref{{Kind: "ServiceAccount"}, {Kind: "Deployment"}, {Kind: "ValidatingWebhookConfiguration"}}
	want := []Ref{refs[2], refs[1], refs[0]}
	if diff := cmp.Diff(want, inRemovalOrder(refs)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
