//go:build real

package live

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agones-operator/agones-olm/test/harness"
)

// TestLiveGame does to a release what a studio does, while a game is played and the webhooks are called.
func TestLiveGame(t *testing.T) {
	onEachSubject(t, func(t *testing.T, s subject) {
		if !s.podsRun() {
			t.Skipf("set %s to run its pods", imagesVar)
		}
		here := newSite(t, s, harness.PublishInTurn(t, s.request()))
		here.settle(t)
		clients := here.clients(t, s.play(t, here.Cluster))

		for _, event := range []struct {
			name string
			test func(*testing.T, *site)
		}{
			{"an upgrade", testUpgrade}, {"a rollback of it", testRollbackOfUpgrade},
			{"a rotation", testRotation}, {"a bad edit", testBadEdit}, {"a kill", testKill},
		} {
			step(t, event.name, func(t *testing.T) {
				withoutFailure(t, clients, func() { event.test(t, here) })
				here.Kubectl(t, "get", "--raw", s.aggregatedAPI)
				here.expectGamesUntouched(t)
			})
		}
		here.expectNothingForbidden(t)
	})
}

func testUpgrade(t *testing.T, s *site) {
	before := s.ca(t)
	s.upgrade(t)
	s.settle(t)

	if image := s.server(t).Spec.Template.Spec.Containers[0].Image; !strings.HasSuffix(image, ":"+s.subject.newer) {
		t.Errorf("the server runs %s", image)
	}
	if !s.ca(t).Equal(before) {
		t.Error("the upgrade changed the CA")
	}

	columns := strings.Fields(s.kubectl(t, "get", s.Product.Resources.Resource, "--no-headers"))
	if want := []string{s.Product.Name, s.subject.newer, "True"}; !cmp.Equal(columns[:3], want) {
		t.Errorf("kubectl get shows %q, want it to begin with %q", columns, want)
	}
}

func testRollbackOfUpgrade(t *testing.T, s *site) {
	s.tool(t, "rollback")
	if image := s.server(t).Spec.Template.Spec.Containers[0].Image; !strings.HasSuffix(image, ":"+s.subject.older) {
		t.Errorf("the server runs %s", image)
	}
	s.awaitOutput(t, s.subject.older, "get", s.Product.Resources.Resource, s.Product.Name, "-o", "jsonpath={.status.version}")
	s.awaitOutput(t, "False", "get", "operatorcondition", s.Product.CSVName(s.version), "-o", "jsonpath={.status.conditions[0].status}")

	s.kubectl(t, "annotate", s.Product.Resources.Resource, s.Product.Name, "agones-olm/rollback-")
	s.settle(t)
	s.awaitOutput(t, "True", "get", "operatorcondition", s.Product.CSVName(s.version), "-o", "jsonpath={.status.conditions[0].status}")
}

func testRotation(t *testing.T, s *site) {
	before := s.ca(t)
	s.subject.values = s.subject.values.With("operator.rotateCertificates", "first")
	s.setSpec(t, s.subject.values)
	s.settle(t)

	if s.ca(t).Equal(before) {
		t.Error("the old CA is still the trusted one")
	}
}

func testBadEdit(t *testing.T, s *site) {
	before, generation := s.snapshot(t), s.server(t).Generation
	revisions := s.kubectl(t, "get", "secrets", "-l", "owner=helm", "-o", "name")

	s.setSpec(t, s.subject.spoil(s.subject.values))
	s.AwaitFailure(t, s.Product.Name, s.subject.paths.refusal)
	refused, err := s.Resource()
	harness.Check(t, err)

	s.awaitRetries(t, 3)
	retried, err := s.Resource()
	harness.Check(t, err)
	if retried.ResourceVersion != refused.ResourceVersion {
		t.Errorf("the status is not steady:\n%s", cmp.Diff(refused.Status, retried.Status))
	}

	s.setSpec(t, s.subject.values)
	s.settle(t)
	before.expectSame(t, s)
	if s.server(t).Generation != generation {
		t.Error("the server's Deployment was written to")
	}
	s.awaitOutput(t, revisions, "get", "secrets", "-l", "owner=helm", "-o", "name")
}

// testKill kills the operator in the middle of a rotation, between trusting the new CA and serving it.
func testKill(t *testing.T, s *site) {
	before, operator := s.ca(t), s.Operator(t)
	s.subject.values = s.subject.values.With("operator.rotateCertificates", "second")
	s.setSpec(t, s.subject.values)

	s.awaitTrustedCAs(t, 2)
	s.KillOperator(t, operator)
	s.settle(t)
	if s.ca(t).Equal(before) {
		t.Error("the rotation was not finished")
	}
}
