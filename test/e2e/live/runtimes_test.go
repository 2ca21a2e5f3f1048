//go:build real

package live

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/agones-operator/agones-olm/test/harness"
)

// TestHopsBetweenRuntimes starts from what the last release with the stock runtime published, and rebuilds its older
// version. The edge from that rebuild leads back to the stock runtime.
func TestHopsBetweenRuntimes(t *testing.T) {
	onEachSubject(t, func(t *testing.T, s subject) {
		rebuild := s.older + "-1"
		released, rebuilt := s.order(), s.order()
		released.Tool, released.Config = harness.ReleasedTool(), harness.StockRuntime(t)
		rebuilt.Config = "catalog: {rebuilds: [" + rebuild + "]}\n"

		here := newSite(t, s, harness.Fulfil(t, released, rebuilt))
		here.kubectl(t, "rollout", "status", "deployments", "-l", chartLabel)
		before, ca := here.snapshot(t), here.ca(t)

		step(t, "to our controller", func(t *testing.T) {
			here.Approve(t, rebuild)
			here.DropLease(t)
			here.settle(t)
			before.expectSame(t, here)
		})

		step(t, "Helm reads what it stores", func(t *testing.T) {
			here.setSpec(t, s.values.With(s.paths.replicas, 3))
			here.settle(t)
			status := harness.Output(t, here.Command("helm", "status", s.Name, "-n", s.Namespace))
			if !strings.Contains(status, "STATUS: deployed") {
				t.Errorf("helm status gives:\n%s", status)
			}
		})

		step(t, "back to the stock runtime", func(t *testing.T) {
			here.upgrade(t)
			here.AwaitDeployed(t, s.Name+" "+s.newer)
			here.AwaitReconciles(t, 1)

			resource, err := here.Resource()
			harness.Check(t, err)
			conditions := resource.Status.Conditions
			if reason := meta.FindStatusCondition(conditions, "Deployed").Reason; reason != "UpgradeSuccessful" {
				t.Errorf("it did not continue the release: %s", reason)
			}
			if meta.IsStatusConditionTrue(conditions, "Ready") {
				t.Error("Ready stays True, and nothing will ever change it")
			}
			if !here.ca(t).Equal(ca) {
				t.Error("the CA changed")
			}
		})
		here.expectGamesUntouched(t)
		here.expectNothingForbidden(t)
	})
}
