//go:build real

package parity

import (
	"testing"

	"github.com/agones-operator/agones-olm/test/harness"
)

// cases are named after their charts' folders in testdata.
var cases = map[string]test{
	// Generated values.
	"rollme":            lifeCycle("rollme", "{greeting: hi}", scenario{volatile: []string{"rollme"}}),
	"random-job":        lifeCycle("random-job", `{tag: "2"}`, scenario{}),
	"tpl-random":        testGeneratorInTpl,
	"helper-no-context": lifeCycle("helper-no-context", "{unused: 1}", scenario{}),
	// Once the Secret exists the chart renders it no more, which the operator notices without an upgrade.
	"create-if-absent": lifeCycle("create-if-absent", "{unused: 1}", scenario{ownRevisions: true}),

	// The chart's files and text.
	"crds-extra":    lifeCycle("crds-extra", "{unused: 1}", scenario{}),
	"files-crds":    lifeCycle("files-crds", "{unused: 1}", scenario{}),
	"image-word":    testTextThatLooksLikeAnImage,
	"hidden-images": testImagesOutsideContainers,

	// Jobs and hooks.
	"ttl-job":    lifeCycle("ttl-job", `{tag: "2"}`, scenario{}),
	"hook-data":  lifeCycle("hook-data", "{unused: 1}", scenario{}),
	"hook-once":  lifeCycle("hook-once", "{x: 2}", scenario{}),
	"hook-order": lifeCycle("hook-order", "{note: two}", scenario{}),
	"hook-fails": testFailingHook,
	"stateful":   testHookThatIsSlowToGo,

	// Lists.
	"env-repeated":           repeatedVariable("env-repeated", "LOG_LEVEL", "info", "debug"),
	"env-repeated-loop":      repeatedVariable("env-repeated-loop", "DOCK", "1", "2"),
	"port-two-protocols":     testPortWithTwoProtocols,
	"pull-secret-added":      testPullSecretAdded,
	"webhook-selector-added": testWebhookSelectorAdded,

	// Upgrades to another version.
	"kind-dropped":      testDroppedKind,
	"immutable-claim":   immutableField("immutable-claim", "StatefulSet", "pantry", "volumeClaimTemplates"),
	"immutable-roleref": immutableField("immutable-roleref", "RoleBinding", "porter", "roleRef"),

	"every-ingredient": testEveryIngredient,
	"long-name":        testLongName,
}

// lifeCycle installs a chart, edits its values, undoes the edit and removes it, with restarts of the operator in between.
func lifeCycle(folder, edit string, s scenario) test {
	return func(t *testing.T, shared *harness.Cluster) {
		s.charts = chartsOf(t, folder)
		s.script = func(t *testing.T, r *run) {
			r.apply(t, "{}")
			r.restart(t)
			r.apply(t, edit)
			r.restart(t)
			r.apply(t, "{}")
			r.remove(t)
		}
		s.compare(t, shared)
	}
}

func testGeneratorInTpl(t *testing.T, shared *harness.Cluster) {
	const annotations = "podAnnotations: {token: '{{ randAlphaNum 8 }}'}"
	scenario{charts: chartsOf(t, "tpl-random"), volatile: []string{"token"}, script: func(t *testing.T, r *run) {
		r.apply(t, "{"+annotations+"}")
		r.restart(t)
		r.apply(t, "{unused: 1, "+annotations+"}")
		r.restart(t)
		r.remove(t)
	}}.compare(t, shared)
}
