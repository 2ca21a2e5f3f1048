//go:build real

package e2e

import (
	"strings"
	"testing"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/test/harness"
)

func TestMistakes(t *testing.T) {
	t.Parallel()
	c, _ := withOperator(t, newest)
	running := startGames(t, c)

	step(t, "the install waits for a game server namespace", func(t *testing.T) {
		c.CreateResource(t, harness.Agones.NewResource(t, "{gameservers: {namespaces: [default, later]}}"))
		c.AwaitFailure(t, harness.Name, `namespace "later" does not exist`)
		if early := deployments(t, c); len(early) > 0 {
			t.Errorf("%s is already there", early[0].Name)
		}

		c.CreateNamespace(t, "later")
		c.AwaitDeployed(t)
	})

	installed := observe(t, c)
	expectNoHarm := func(t *testing.T) {
		t.Helper()
		harness.Check(t, installed.differsBy(observe(t, c), change{}))
		expectTrust(t, c)
		running.expectUntouched(t, c)
	}

	step(t, "a second resource is refused", func(t *testing.T) {
		second := harness.Agones.NewResource(t, "{agones: {crds: {cleanupOnDelete: true}}}")
		second.SetName("second")
		c.CreateResource(t, second)
		c.AwaitFailure(t, "second", "already installed as agones-system/agones")

		c.DeleteResource(t, "second")
		c.AwaitReconciles(t, 1)
		expectNoHarm(t)
	})

	step(t, "a resource in another namespace is ignored, and says so", func(t *testing.T) {
		stray := harness.Agones.NewResource(t, "{}")
		stray.SetNamespace("default")
		c.CreateResource(t, stray)
		c.AwaitReconciles(t, 1)
		expectNoHarm(t)

		live, err := harness.Get[harness.Resource](c, harness.AgonesResources, "default", harness.Name)
		harness.Check(t, err)
		conditions := live.Status.Conditions
		if got := c.Kstatus(t, "default"); got != status.InProgressStatus {
			t.Errorf("Flux takes it for %s", got)
		}
		if conditions[0].Status == metav1.ConditionTrue || !strings.Contains(conditions[0].Message, "namespace") {
			t.Errorf("the conditions do not say why nothing happens: %v", conditions)
		}
		if len(live.Finalizers) > 0 {
			t.Errorf("the operator added %v", live.Finalizers)
		}
	})

	// Each takes the place of the one before, so neighbours must differ in their words.
	for _, mistake := range []struct {
		name, spec string
		words      []string
	}{
		{"a value that the chart's schema refuses", "{agones: {image: {ping: {pullPolicy: Sometimes}}}}", []string{"schema", "pullPolicy"}},
		{"no webhook certificate", "{agones: {controller: {generateTLS: false}}}", []string{"agones.controller.generateTLS", "tlsCert"}},
		{"no allocator certificate", "{agones: {allocator: {generateTLS: false, clientCAs: {a.crt: x}}}}", []string{"agones.allocator.generateTLS", "tlsCert"}},
		{"no webhook key", "{agones: {controller: {generateTLS: false, tlsCert: x}}}", []string{"agones.controller.generateTLS", "tlsKey"}},
		{"no client CA", "{agones: {allocator: {generateTLS: false, tlsCert: x, tlsKey: x}}}", []string{"mutual TLS", "clientCAs"}},
		{"CRDs in the release", "{agones: {crds: {install: true}}}", []string{"agones.crds.install"}},
		{"a value that only shapes the CRDs", "{gameservers: {podPreserveUnknownFields: true}}", []string{"podPreserveUnknownFields", "crds.values"}},
	} {
		step(t, mistake.name, func(t *testing.T) {
			replaceSpec := "[{op: replace, path: /spec, value: " + mistake.spec + "}]"
			c.Kubectl(t, "patch", "agones", harness.Name, "-n", namespace, "--type=json", "-p", replaceSpec)
			c.AwaitFailure(t, harness.Name, mistake.words...)
			c.AwaitCondition(t, "Stalled", mistake.words...)
			expectNoHarm(t)
		})
	}

	step(t, "correcting the spec clears the condition", func(t *testing.T) {
		c.PatchSpec(t, "{gameservers: {namespaces: [default, later], podPreserveUnknownFields: null}}")
		c.AwaitDeployed(t)
		expectNoHarm(t)
	})

	step(t, "a value that only the API server refuses", func(t *testing.T) {
		c.PatchSpec(t, `{agones: {ping: {nodeSelector: {"not a label": x}}}}`)
		c.AwaitFailure(t, harness.Name, "not a label")

		c.PatchSpec(t, "{agones: null}")
		c.AwaitDeployed(t)
		expectNoHarm(t)
		if !strings.Contains(c.OperatorLog(), "not a label") {
			t.Error("the operator's log does not give the cause")
		}
	})

	step(t, "a resource with a refused value can be deleted", func(t *testing.T) {
		c.PatchSpec(t, "{agones: {crds: {install: true}}}")
		c.AwaitFailure(t, harness.Name, "agones.crds.install")
		remove(t, c)
		running.expectUntouched(t, c)
	})
	expectNothingForbidden(t, c)
}
