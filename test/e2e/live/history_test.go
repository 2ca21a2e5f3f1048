//go:build real

package live

import (
	"fmt"
	"testing"

	"github.com/agones-operator/agones-olm/test/harness"
)

// latestRevision leaves out those that are kept for a rollback.
const latestRevision = "owner=helm,status!=superseded"

func (s *site) awaitOneDeployedRevision(t *testing.T) {
	t.Helper()
	s.awaitOutput(t, "deployed", "get", "secrets", "-l", latestRevision, "-o", "jsonpath={.items[*].metadata.labels.status}")
}

func testHistory(t *testing.T, s *site) {
	before := s.snapshot(t)
	refusedSpec := s.subject.values.With(s.subject.paths.crds, true)

	damages := []string{`{"data": {"release": "bm9uc2Vuc2U="}}`}
	for _, status := range []string{
		"pending-upgrade", "pending-install", "pending-rollback", "failed", "superseded", "uninstalling", "uninstalled", "unknown",
	} {
		damages = append(damages, fmt.Sprintf(`{"metadata": {"labels": {"status": %q}}}`, status))
	}

	for _, damage := range damages {
		s.setSpec(t, refusedSpec)
		s.AwaitFailure(t, s.Product.Name, "crds.install must stay false")
		s.kubectl(t, "patch", s.kubectl(t, "get", "secrets", "-l", latestRevision, "-o", "name"), "-p", damage)
		s.awaitRetries(t, 1)
		before.expectSame(t, s)

		s.setSpec(t, s.subject.values)
		s.settle(t)
		s.awaitOneDeployedRevision(t)
		before.expectSame(t, s)
	}
}

// testLostHistory loses the Secret while the operator is away, and while a field and an object leave the chart.
func testLostHistory(t *testing.T, s *site) {
	paths := s.subject.paths
	s.setSpec(t, s.subject.values.With(paths.optional, true).With("webhook.annotations", map[string]any{"passing": "x"}))
	s.settle(t)
	before := s.snapshot(t)

	operator := s.Operator(t)
	operator.Freeze(t)
	s.kubectl(t, "delete", "secrets", "-l", "owner=helm")
	s.setSpec(t, s.subject.values)
	s.KillOperator(t, operator)

	s.settle(t)
	s.awaitOneDeployedRevision(t)
	before.expectSame(t, s)
	s.awaitOutput(t, "", "get", "service", s.subject.optionalService, "--ignore-not-found")
	s.awaitOutput(t, "", "get", "validatingwebhookconfiguration", "lobby", "-o", "jsonpath={.metadata.annotations.passing}")
}

// releaseKinds are all that the sample renders.
const releaseKinds = "deployments,jobs,services,secrets,configmaps,serviceaccounts,poddisruptionbudgets," +
	"clusterroles,clusterrolebindings,validatingwebhookconfigurations,apiservices"

func (s *site) expectAllRemoved(t *testing.T) {
	t.Helper()
	s.awaitOutput(t, "", "get", releaseKinds, "-l", chartLabel, "-o", "name")
}

func testDeletionWithoutHistory(t *testing.T, s *site) {
	// With this spec no render can say what was made.
	s.setSpec(t, s.subject.values.With(s.subject.paths.crds, true))
	s.AwaitFailure(t, s.Product.Name, "crds.install")

	operator := s.Operator(t)
	operator.Freeze(t)
	s.kubectl(t, "delete", "secrets", "-l", "owner=helm")
	s.kubectl(t, "delete", "sample", s.Product.Name, "--cascade=foreground", "--wait=false")
	s.KillOperator(t, operator)

	harness.Eventually(t, "the removal", func() error { return harness.Gone(s.Resource()) })
	s.expectAllRemoved(t)
	s.create(t, s.subject.values)
}

func testHangingHook(t *testing.T, s *site) {
	s.setSpec(t, s.subject.values.With("crds.cleanupOnDelete", true).With("crds.cleanupHangs", true))
	s.AwaitDeployed(t, "delete hook armed")
	s.kubectl(t, "delete", "sample", s.Product.Name, "--wait=false")
	s.AwaitNotReady(t, "WaitingForHook", "Job sample-system/lobby-cleanup")

	s.kubectl(t, "annotate", "sample", s.Product.Name, "agones-olm/hook-timeout=5s")
	s.AwaitFailure(t, s.Product.Name, "Job sample-system/lobby-cleanup has not ended within 5s", "agones-olm/skip-hooks=true")
	harness.Check(t, s.subject.admit(t.Context(), s.Cluster, true))

	s.kubectl(t, "annotate", "sample", s.Product.Name, "agones-olm/skip-hooks=true")
	harness.Eventually(t, "the removal", func() error { return harness.Gone(s.Resource()) })
	s.expectAllRemoved(t)
	s.create(t, s.subject.values)
}
