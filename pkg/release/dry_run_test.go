package release_test

import (
	"encoding/json"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"

	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/test/fixture"
)

// asPlanned runs a release dry and then for real, and wants the same report of both but for the digests.
func (w *world) asPlanned(versions string) *release.Summary {
	w.t.Helper()
	var planned *release.Summary
	w.options.DryRun = true
	w.writesNothing(func() { planned = w.try(w.t.Context(), versions) })
	w.options.DryRun = false

	done := w.try(w.t.Context(), versions)
	equal(w.t, "the plan", withoutDigests(w.t, planned), withoutDigests(w.t, done))
	return done
}

func withoutDigests(t *testing.T, s *release.Summary) map[string]any {
	text, err := json.Marshal(s)
	fixture.Must(t, err)
	var report map[string]any
	fixture.Must(t, json.Unmarshal(text, &report))

	delete(report, "dryRun")
	for key, value := range report {
		if value == nil && key != "catalog" {
			t.Errorf("%s is null", key)
		}
		parts, isList := value.([]any)
		if !isList {
			parts = []any{value}
		}
		for _, part := range parts {
			object, _ := part.(map[string]any)
			for _, field := range []string{"operatorImage", "bundleImage", "digest", "permanent"} {
				delete(object, field)
			}
		}
	}
	return report
}

func TestDryRunIsTheRealRunsPlan(t *testing.T) {
	for name, c := range map[string]struct {
		prepare  func(*world)
		versions string
		fails    bool
		says     string
	}{
		"new versions": {func(*world) {}, "", false, "1.2.0"},
		"a deprecation": {
			func(w *world) { w.extra = "catalog: {deprecations: [{version: 1.0.0, message: Too old.}]}" },
			"<=1.1.0", false, "sample-operator.v1.0.0 is deprecated: Too old.",
		},
		"another description": {func(w *world) { w.extra = otherSummary }, "<=1.1.0", false, "another description"},
		"another platform": {
			func(w *world) { w.options.Platforms = []oci.Platform{"linux/arm64"} }, "<=1.1.0", false, "also built for linux/arm64",
		},
		"no key":                {func(w *world) { w.options.SignKey = nil }, "", true, "give --sign-key"},
		"a missing base":        {func(w *world) { w.options.CatalogBase = w.base("gone") }, "", true, "base/gone"},
		"a base's platform":     {func(w *world) { w.options.Platforms = []oci.Platform{"linux/s390x"} }, "", true, "has no linux/s390x"},
		"an old version's tags": {func(w *world) { fixture.Must(w.t, crane.Tag(w.ref("sample:v1.1.0"), "v1.0.0")) }, "<=1.1.0", false, ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newSigningWorld(t)
			w.release("<=1.1.0")
			c.prepare(w)

			s := w.asPlanned(c.versions)
			equal(t, "it fails", len(s.Failed) > 0, c.fails)
			expectIn(t, withoutDigests(t, s), c.says)
		})
	}
}

func TestDryRunForeseesAPrivateRepository(t *testing.T) {
	w := newWorld(t)
	w.withRobot().MakePublic(repositories[0])
	w.release("1.0.0")

	w.options.RequirePublic = true
	fails(t, w.asPlanned("1.1.0"), "these repositories are private")
}
