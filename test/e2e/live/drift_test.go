//go:build real

package live

import (
	"encoding/base64"
	"strings"
	"testing"
)

func testDrift(t *testing.T, s *site) {
	before := s.snapshot(t)
	kept := s.kubectl(t, "get", "secret/sample-certificates", "-o", "jsonpath={.data}")

	for _, drift := range []struct{ object, patch, path, want string }{
		{"service/lobby", `[{op: replace, path: /spec/ports/0/port, value: 444}]`, "{.spec.ports[*].port}", "443"},
		{"service/lobby", `[{op: replace, path: /spec/ports/0/targetPort, value: 1}]`, "{.spec.ports[*].targetPort}", "https"},
		{"service/lobby", `[{op: remove, path: /metadata/labels}, {op: remove, path: /metadata/annotations}]`, "{.metadata.labels.app\\.kubernetes\\.io/managed-by}", "Helm"},
		{"clusterrole/lobby-server", `[{op: replace, path: /rules/0/verbs, value: [get]}]`, "{.rules[0].verbs[4]}", "delete"},
		{"validatingwebhookconfiguration/lobby", `[{op: replace, path: /webhooks/0/failurePolicy, value: Ignore}]`, "{.webhooks[0].failurePolicy}", "Fail"},
		{"apiservice/v1.matches.games.example.com", `[{op: replace, path: /spec/versionPriority, value: 1}]`, "{.spec.versionPriority}", "15"},
		{"service/lobby", `[{op: add, path: /metadata/labels/ours, value: kept}, {op: remove, path: /spec/selector}]`, "{.metadata.labels.ours} {.spec.selector.app}", "kept lobby-server"},
	} {
		s.kubectl(t, "patch", drift.object, "--type=json", "-p", drift.patch)
		s.awaitOutput(t, drift.want, "get", drift.object, "-o", "jsonpath="+drift.path)
	}

	for _, object := range []string{"clusterrolebinding/lobby:lobby-server", "validatingwebhookconfiguration/lobby", "secret/lobby-tls"} {
		s.kubectl(t, "delete", object, "--wait=false")
		s.awaitOutput(t, "Helm", "get", object, "-o", "jsonpath={.metadata.labels.app\\.kubernetes\\.io/managed-by}")
	}
	// It alone has the CA's key.
	s.kubectl(t, "delete", "secret/sample-certificates", "--wait=false")
	s.awaitOutput(t, kept, "get", "secret/sample-certificates", "-o", "jsonpath={.data}")

	// Drift is also repaired while the spec is refused.
	s.setSpec(t, s.subject.spoil(s.subject.values))
	s.AwaitFailure(t, s.Product.Name, s.subject.paths.refusal)
	s.kubectl(t, "delete", "service/lobby", "--wait=false")
	s.awaitOutput(t, "443", "get", "service/lobby", "-o", "jsonpath={.spec.ports[*].port}")

	before.expectSame(t, s)
	if events := s.kubectl(t, "get", "events", "--field-selector", "reason=DriftRepaired"); !strings.Contains(events, "restored ClusterRole lobby-server") {
		t.Errorf("no event tells of the repair:\n%s", events)
	}
}

func testAutoscaler(t *testing.T, s *site) {
	replicas := []string{"get", "deployment/lobby-server", "-o", "jsonpath={.spec.replicas}"}
	s.kubectl(t, "autoscale", "deployment/lobby-server", "--min=1", "--max=5")
	s.kubectl(t, "scale", "deployment/lobby-server", "--replicas=3")
	s.AwaitReconciles(t, 2)
	s.awaitOutput(t, "3", replicas...)

	s.setSpec(t, s.subject.values.With(s.subject.paths.annotations, map[string]any{"an": "upgrade"}))
	s.settle(t)
	s.awaitOutput(t, "3", replicas...)

	s.kubectl(t, "delete", "hpa/lobby-server")
	s.Nudge(t)
	s.awaitOutput(t, "2", replicas...)
}

func testInjection(t *testing.T, s *site) {
	const path = "jsonpath={.webhooks[0].clientConfig.caBundle}"
	ours := s.kubectl(t, "get", "validatingwebhookconfiguration/lobby", "-o", path)
	foreign, _ := selfSigned(t, s)
	injected := base64.StdEncoding.EncodeToString([]byte(foreign))
	inject := func() {
		s.kubectl(t, "patch", "validatingwebhookconfiguration/lobby", "--type=json",
			"-p", "[{op: replace, path: /webhooks/0/clientConfig/caBundle, value: "+injected+"}]")
	}

	inject()
	s.awaitOutput(t, ours, "get", "validatingwebhookconfiguration/lobby", "-o", path)

	values := s.subject.values.With("webhook.annotations", map[string]any{"cert-manager.io/inject-ca-from": "a/b"})
	s.setSpec(t, values)
	s.settle(t)
	inject()
	s.setSpec(t, values.With("webhook.timeoutSeconds", 29))
	s.awaitOutput(t, "29", "get", "validatingwebhookconfiguration/lobby", "-o", "jsonpath={.webhooks[0].timeoutSeconds}")
	s.AwaitReconciles(t, 1)
	s.awaitOutput(t, injected, "get", "validatingwebhookconfiguration/lobby", "-o", path)

	// Once the bundle is the chart's again, the injected CA stays for the pods that may show it.
	s.setSpec(t, s.subject.values)
	s.awaitTrustedCAs(t, 3)
	s.kubectl(t, "rollout", "restart", "deployment/lobby-server")
}
