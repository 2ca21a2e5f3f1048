//go:build real

package live

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"

	"github.com/agones-operator/agones-olm/test/harness"
)

// TestFaults has its steps share one sample. Each leaves it settled, with the spec that it found.
func TestFaults(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	s := sampleSubject(t)
	here := newSite(t, s, harness.PublishInTurn(t, s.request()))
	// Whatever comes back in these tests comes back through a watch.
	here.kubectl(t, "annotate", "sample", s.Name, "helm.sdk.operatorframework.io/reconcile-period=1h")

	for _, fault := range []struct {
		name string
		test func(*testing.T, *site)
	}{
		{"an idle reconcile neither renders nor writes", testIdle},
		{"any state of Helm's history", testHistory},
		{"a lost release Secret", testLostHistory},
		{"drift", testDrift},
		{"an object that is somebody else's", testForeignObject},
		{"an autoscaler", testAutoscaler},
		{"an injected CA bundle", testInjection},
		{"pods that never start", testPodsThatNeverStart},
		{"another controller that keeps resetting a field", testFight},
		{"a tag in the spec", testTag},
		{"certificates about to expire", testRenewal},
		{"a certificate of the user's", testOwnCertificate},
		{"a deletion without the release Secret", testDeletionWithoutHistory},
		{"a delete hook that never ends", testHangingHook},
	} {
		step(t, fault.name, func(t *testing.T) {
			here.settle(t)
			fault.test(t, here)
			here.setSpec(t, here.subject.values)
			here.settle(t)
			here.expectGamesUntouched(t)
		})
	}

	step(t, "the delete hook runs when it is asked for", func(t *testing.T) {
		here.setSpec(t, s.values.With("crds.cleanupOnDelete", true))
		here.AwaitDeployed(t, "delete hook armed")
		here.DeleteResource(t, s.Name)
		here.expectAllRemoved(t)
		here.awaitOutput(t, "", "get", "lobbies", "--all-namespaces", "-o", "name")
	})
	here.expectNothingForbidden(t)
}

func testIdle(t *testing.T, s *site) {
	const versions = "jsonpath={.items[*].metadata.resourceVersion}"
	s.AwaitReconciles(t, 1)
	written := s.kubectl(t, "get", releaseKinds, "-l", chartLabel, "-o", versions)
	renders := s.Metric(t, "agones_olm_renders_total")

	s.AwaitReconciles(t, 5)
	if more := s.Metric(t, "agones_olm_renders_total") - renders; more != 0 {
		t.Errorf("it rendered %v times", more)
	}
	if s.kubectl(t, "get", releaseKinds, "-l", chartLabel, "-o", versions) != written {
		t.Error("it wrote to an object")
	}
	if ready := s.Metric(t, "agones_olm_resource_ready"); ready != 1 {
		t.Errorf("the metric of readiness is %v", ready)
	}
}

func testPodsThatNeverStart(t *testing.T, s *site) {
	withoutFailure(t, s.clients(t, ""), func() {
		s.setSpec(t, s.subject.values.With("image.server.name", "mistyped"))
		s.AwaitNotReady(t, "RollingOut", "Deployment sample-system/lobby-server")
		s.AwaitDeployed(t)
		s.AwaitReconciles(t, 2)
	})

	s.AwaitNotReady(t, "RollingOut", "lobby-server")
	if ready := s.Metric(t, "agones_olm_resource_ready"); ready != 0 {
		t.Errorf("the metric of readiness is %v", ready)
	}
	s.AwaitCondition(t, "Reconciling", "lobby-server")

	s.kubectl(t, "patch", "deployment/lobby-server", "-p", `{"spec": {"progressDeadlineSeconds": 1}}`)
	s.AwaitCondition(t, "Stalled", "Deployment sample-system/lobby-server", "mistyped:1.3.0 of server cannot be pulled")
	if got := s.Kstatus(t, s.Product.Namespace); got != status.FailedStatus {
		t.Errorf("Flux takes it for %s", got)
	}
	s.awaitOutput(t, "Warning", "get", "events", "--field-selector", "reason=RolloutStuck", "-o", "jsonpath={.items[0].type}")
	s.kubectl(t, "patch", "deployment/lobby-server", "-p", `{"spec": {"progressDeadlineSeconds": 600}}`)
}

func testFight(t *testing.T, s *site) {
	timeout := []string{"get", "validatingwebhookconfiguration/lobby", "-o", "jsonpath={.webhooks[0].timeoutSeconds}"}
	reset := func() {
		s.kubectl(t, "patch", "validatingwebhookconfiguration/lobby", "--field-manager=rival", "--type=json",
			"-p", "[{op: replace, path: /webhooks/0/timeoutSeconds, value: 29}]")
	}
	for range 3 {
		reset()
		s.awaitOutput(t, "30", timeout...)
	}

	reset()
	s.AwaitCondition(t, "Stalled", "ValidatingWebhookConfiguration lobby", "rival set .webhooks", "timeoutSeconds")
	s.awaitOutput(t, "30", timeout...)
}

func testTag(t *testing.T, s *site) {
	for _, tag := range []string{"1.2.0", "1.5.0"} {
		s.setSpec(t, s.subject.values.With("image.tag", tag))
		s.AwaitFailure(t, s.Product.Name, "would go from 1.3.0 to "+tag, "image.tag", "agones-olm/allow-version="+tag)
	}

	s.setSpec(t, s.subject.values.With("image.tag", s.subject.newer))
	s.AwaitReady(t, s.subject.newer)
	s.setSpec(t, s.subject.values)
	s.AwaitFailure(t, s.Product.Name, "would go from 1.4.0 to 1.3.0")

	s.kubectl(t, "annotate", "sample", s.Product.Name, "agones-olm/allow-version="+s.subject.older)
	s.AwaitReady(t, s.subject.older)
	s.kubectl(t, "annotate", "sample", s.Product.Name, "agones-olm/allow-version-")
}

func testForeignObject(t *testing.T, s *site) {
	s.kubectl(t, "create", "service", "clusterip", s.subject.optionalService, "--tcp=1234")
	s.setSpec(t, s.subject.values.With(s.subject.paths.optional, true))
	s.AwaitFailure(t, s.Product.Name, "Service sample-system/lobby-metrics", "no Helm release made it")

	s.setSpec(t, s.subject.values)
	s.settle(t)
	s.awaitOutput(t, "1234", "get", "service", s.subject.optionalService, "-o", "jsonpath={.spec.ports[*].port}")
	s.kubectl(t, "delete", "service", s.subject.optionalService)
}

// awaitRetries waits for the operator to fail n more times of its own accord.
func (s *site) awaitRetries(t *testing.T, n int) {
	t.Helper()
	from := len(s.OperatorLog())
	harness.Eventually(t, "retries", func() error {
		if count := strings.Count(s.OperatorLog()[from:], "Reconciler error"); count < n {
			return fmt.Errorf("there were %d", count)
		}
		return nil
	})
}
