//go:build real

package parity

import (
	"slices"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/harness"
)

// operandsOf returns the relatedImages other than the operator's own.
func operandsOf(t *testing.T, release harness.Release) []string {
	var operands []string
	for _, related := range release.Bundle(t, "1.0.0").CSV.Spec.RelatedImages {
		if !strings.HasPrefix(related.Image, release.Registry) {
			operands = append(operands, related.Image)
		}
	}
	return operands
}

func installAndRemove(t *testing.T, r *run) {
	r.apply(t, "{}")
	r.remove(t)
}

func testTextThatLooksLikeAnImage(t *testing.T, shared *harness.Cluster) {
	release, _ := scenario{charts: chartsOf(t, "image-word"), script: installAndRemove}.compare(t, shared)
	if got, want := operandsOf(t, release), []string{"registry.example.com/app:1.0.0"}; !slices.Equal(got, want) {
		t.Errorf("the operands are %q, want %q", got, want)
	}
}

func testImagesOutsideContainers(t *testing.T, shared *harness.Cluster) {
	release, printed := scenario{charts: chartsOf(t, "hidden-images"), script: installAndRemove}.compare(t, shared)

	operands := operandsOf(t, release)
	for _, name := range []string{"app:1.0.0", "worker:1.0", "worker:2.0", "agent:2"} {
		image := "registry.example.com/" + name
		if !slices.Contains(operands, image) && !strings.Contains(printed, image) {
			t.Errorf("%s is neither among the relatedImages nor named by init", image)
		}
	}
}
