//go:build real

package e2e

import (
	"fmt"
	"testing"
	"time"

	olmv1alpha1 "github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/agones-operator/agones-olm/test/harness"
)

// TestUpgrade goes through real OLM, on the only stretch of upstream's history that has a patch release.
func TestUpgrade(t *testing.T) {
	t.Parallel()
	release := harness.Publish(t, ">=1.52.0 <=1.54.0")
	c := harness.NewCluster(t)
	c.StartOLM(t)
	c.Subscribe(t, release, "stable-v1.52", "1.52.0")
	c.Approve(t, "1.52.0")
	running := startGames(t, c)
	first := release.Bundle(t, "1.52.0")
	c.CreateAgones(t, first.Example(t, "Agones"))
	expectVersion(t, c, first, "1.52.0")
	now := observe(t, c)

	hop := func(t *testing.T, version string) {
		c.Approve(t, version)
		expectVersion(t, c, release.Bundle(t, version), version)
		now.expect(t, c, change{Revisions: 1, Rolled: []string{"agones-allocator", "agones-controller", "agones-extensions", "agones-ping"}})
		expectTrust(t, c)
		running.expectUntouched(t, c)
	}

	step(t, "to the patch 1.52.2", func(t *testing.T) { hop(t, "1.52.2") })
	step(t, "a minor's channel offers no more", func(t *testing.T) {
		// AtLatestKnown is also shown on the way to the next plan, so it must last while OLM is made to resolve again.
		for round := range 3 {
			c.Patch(t, harness.Subscriptions, namespace, harness.Package, fmt.Sprintf("metadata: {annotations: {round: '%d'}}", round))
			time.Sleep(time.Second)
			harness.Eventually(t, "the Subscription to rest", func() error {
				s, err := harness.Get[olmv1alpha1.Subscription](c, harness.Subscriptions, namespace, harness.Package)
				if err != nil {
					return err
				}
				for _, busy := range []olmv1alpha1.SubscriptionConditionType{olmv1alpha1.SubscriptionResolutionFailed, olmv1alpha1.SubscriptionInstallPlanPending} {
					if s.Status.GetCondition(busy).Status == "True" {
						return fmt.Errorf("it is %s", busy)
					}
				}
				if s.Status.State != olmv1alpha1.SubscriptionStateAtLatest || s.Status.CurrentCSV != harness.CSVName("1.52.2") {
					return fmt.Errorf("it is %s with %s", s.Status.State, s.Status.CurrentCSV)
				}
				return nil
			})
		}
		// OLM unpacks a bundle before it plans for it.
		if jobs := c.Kubectl(t, "get", "jobs", "-n", harness.OLMNamespace, "-o", "jsonpath={range .items[*]}.{end}"); len(jobs) != 2 {
			t.Errorf("OLM unpacked %d bundles, want the channel's 2", len(jobs))
		}
	})
	c.Patch(t, harness.Subscriptions, namespace, harness.Package, "spec: {channel: stable}")
	step(t, "to 1.53.0", func(t *testing.T) { hop(t, "1.53.0") })
	step(t, "to 1.54.0", func(t *testing.T) { hop(t, "1.54.0") })

	remove(t, c)
	running.expectUntouched(t, c)
	expectNothingForbidden(t, c)
}
