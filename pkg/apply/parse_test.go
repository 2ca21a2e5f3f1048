package apply

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/agones-operator/agones-olm/test/fixture"
)

func coreKinds() meta.RESTMapper {
	mapper := meta.NewDefaultRESTMapper(nil)
	mapper.Add(Secret, meta.RESTScopeNamespace)
	mapper.Add(corev1.SchemeGroupVersion.WithKind("Namespace"), meta.RESTScopeRoot)
	return mapper
}

func TestParse(t *testing.T) {
	const manifest = `---
# Source: nothing but a comment
---
{apiVersion: v1, kind: Namespace, metadata: {name: games, namespace: ignored}}
---
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: Secret, metadata: {name: a, annotations: null}, stringData: {password: secret}}
  - {apiVersion: v1, kind: Secret, metadata: {name: b, namespace: games}}
`
	objects, err := Parse(manifest, "home", coreKinds())
	fixture.Must(t, err)

	var got []string
	for _, o := range objects {
		text, err := o.MarshalJSON()
		fixture.Must(t, err)
		got = append(got, strings.TrimSpace(string(text)))
	}
	want := []string{
		`{"apiVersion":"v1","kind":"Namespace","metadata":{"name":"games"}}`,
		`{"apiVersion":"v1","data":{"password":"c2VjcmV0"},"kind":"Secret","metadata":{"name":"a","namespace":"home"}}`,
		`{"apiVersion":"v1","kind":"Secret","metadata":{"name":"b","namespace":"games"}}`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestParseRefusesWithoutQuotingData(t *testing.T) {
	for want, manifest := range map[string]string{
		"not an object with a kind": "---\n{apiVersion: v1, stringData: {key: hunter2}}",
		"must hold only text":       "---\n{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {key: [hunter2]}}",
		"Secret home/a":             "---\n{apiVersion: v1, kind: Secret, metadata: {name: a, labels: {on: 1}}, stringData: {key: hunter2}}",
	} {
		_, err := Parse(manifest, "home", coreKinds())
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q and no data", err, want)
		}
	}
}
