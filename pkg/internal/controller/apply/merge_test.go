package apply

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/internal/controller/object"
	"github.com/agones-operator/agones-olm/test/fixture"
)

const (
	service = "{apiVersion: v1, kind: Service, metadata: {name: a}, spec: "
	custom  = "{apiVersion: example.com/v1, kind: Lobby, metadata: {name: a}, spec: "
)

func parse(t *testing.T, text string) *object.Object {
	t.Helper()
	parsed := &object.Object{}
	fixture.Must(t, yaml.Unmarshal([]byte(text), parsed))
	return parsed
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
		"an unknown kind's list is replaced": {
			kind: custom, desired: "{maps: [a]}", live: "{maps: [b], theirs: 1}", want: "{maps: [a], theirs: 1}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			withSpec := func(spec string) *object.Object { return parse(t, c.kind+spec+"}") }
			var earlier []*object.Object
			for _, spec := range c.earlier {
				earlier = append(earlier, withSpec(spec))
			}

			live := withSpec(c.live)
			merged, err := mergersFor(live)[0].merge(earlier, withSpec(c.desired), live)
			fixture.Must(t, err)
			if diff := cmp.Diff(withSpec(c.want), merged); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestNoteRemovesAFieldWithoutHistory(t *testing.T) {
	live := noted(parse(t, service+"{selector: {a: x, b: x}}}"))
	merged, err := mergersFor(live)[0].merge(nil, noted(parse(t, service+"{selector: {a: x}}}")), live)
	fixture.Must(t, err)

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
	refs := []object.Ref{{Kind: "ServiceAccount"}, {Kind: "Deployment"}, {Kind: "ValidatingWebhookConfiguration"}}
	want := []object.Ref{refs[2], refs[1], refs[0]}
	if diff := cmp.Diff(want, inRemovalOrder(refs)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
