//go:build real

package live

import (
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/harness"
)

// TestMoveFromEarlierOperator starts from what an earlier release published, and follows a rebuild through OLM.
func TestMoveFromEarlierOperator(t *testing.T) {
	t.Parallel()
	for _, earlier := range []harness.EarlierRelease{harness.StockRuntimeRelease, harness.TemplateEngineRelease} {
		t.Run(earlier.Commit, func(t *testing.T) {
			if earlier == harness.StockRuntimeRelease {
				harness.Long(t)
			}
			onEachSubject(t, func(t *testing.T, s subject) { testMove(t, s, earlier) })
		})
	}
}

func testMove(t *testing.T, s subject, earlier harness.EarlierRelease) {
	rebuild := s.request()
	rebuild.Config = "catalog: {rebuilds: [" + s.older + "-1]}\n"
	here := newSite(t, s, harness.PublishInTurn(t, earlier.Runs(t, s.request()), rebuild))
	here.kubectl(t, "rollout", "status", "deployments", "-l", chartLabel)

	step(t, "the move changes nothing", func(t *testing.T) {
		here.expectQuietMove(t, func() {
			here.Approve(t, s.older+"-1")
			here.DropLease(t)
			here.settle(t)
		})
	})

	ca := here.ca(t)
	step(t, "an edit works, and Helm reads what it stores", func(t *testing.T) {
		here.setSpec(t, s.values.With(s.paths.replicas, 3))
		here.settle(t)
		if *here.server(t).Spec.Replicas != 3 || !here.ca(t).Equal(ca) {
			t.Error("the edit had no effect, or changed the CA")
		}

		status := harness.Output(t, here.Command("helm", "status", s.Name, "-n", s.Namespace))
		if !strings.Contains(status, "STATUS: deployed") {
			t.Errorf("helm status gives:\n%s", status)
		}
	})

	step(t, "a rotation works", func(t *testing.T) { testRotation(t, here) })

	step(t, "the next version is a rebuild too, so the earlier operator never returns", func(t *testing.T) {
		ca := here.ca(t)
		here.Patch(t, harness.Subscriptions, s.Namespace, s.Package, "spec: {channel: stable}")
		here.Approve(t, s.newer+"-1")
		here.version = s.newer
		here.settle(t)
		if !here.ca(t).Equal(ca) {
			t.Error("the upgrade changed the CA")
		}
	})
	here.expectGamesUntouched(t)
	here.expectNothingForbidden(t)
}

// expectQuietMove checks that the new operator, also after a restart, only takes over the release as it stands.
func (s *site) expectQuietMove(t *testing.T, move func()) {
	t.Helper()
	s.AwaitReconciles(t, 2)
	before, writes := s.snapshot(t), len(s.OperatorWrites(t))

	move()
	s.AwaitReconciles(t, 2)
	s.RestartOperator(t)
	s.AwaitReconciles(t, 3)
	before.expectSame(t, s)

	var revisions []string
	for _, write := range s.OperatorWrites(t)[writes:] {
		switch {
		case write.Created && strings.HasPrefix(write.Name, "sh.helm.release."):
			revisions = append(revisions, write.Name)
		case write.Created && !strings.HasPrefix(write.Resource.Resource, "validatingadmissionpolic"): // the guard is new
			t.Errorf("the operator created %s", write)
		}
	}
	if len(revisions) > 1 {
		t.Errorf("the move took the revisions %q, want one at most", revisions)
	}
	s.awaitOutput(t, "", "get", "configmap", s.Product.Name+"-operator-state", "--ignore-not-found")
}
