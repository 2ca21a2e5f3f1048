package chart

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestEachDocumentEndsInOneLineBreak(t *testing.T) {
	for text, want := range map[string][]string{
		"":                           nil,
		"---\n \n---\n\n":            nil,
		"a: 1":                       {"a: 1\n"},
		"---\na: 1\n---\nb: 2\n":     {"a: 1\n", "b: 2\n"},
		"\n\n  a: 1  \n\n---\nb: 2 ": {"a: 1\n", "b: 2\n"},
		"a: '---'\n--- # note\nb: 2": {"a: '---'\n", "# note\nb: 2\n"},
	} {
		if got := documents(text); !slices.Equal(got, want) {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestResourcesAreEnglishPlurals(t *testing.T) {
	for kind, want := range map[string]string{
		"Deployment": "deployments", "Gateway": "gateways", "NetworkPolicy": "networkpolicies", "Ingress": "ingresses", "Prometheus": "prometheuses",
		"Endpoints": "endpoints", "SecurityContextConstraints": "securitycontextconstraints", "Sandbox": "sandboxes", "Mesh": "meshes",
	} {
		if got := resourceOf(schema.GroupVersionKind{Kind: kind}).Resource; got != want {
			t.Errorf("%s gives %s", kind, got)
		}
	}
}
