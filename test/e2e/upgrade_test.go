//go:build real

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	olmv1alpha1 "github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/agones-operator/agones-olm/test/harness"
)

// TestUpgrade goes through real OLM, on the only stretch of upstream's history that has a patch release.
func TestUpgrade(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	release := harness.Publish(t, ">=1.52.0 <=1.54.0")
	c := harness.NewCluster(t)
	c.StartOLM(t)
	c.Subscribe(t, release, "stable-v1.52", "1.52.0")
	c.Approve(t, "1.52.0")

	running := startGames(t, c)
	first := release.Bundle(t, "1.52.0")
	c.CreateResource(t, first.Example(t, "Agones"))
	expectVersion(t, c, first, "1.52.0")
	now := observe(t, c)

	hop := func(t *testing.T, version string) {
		c.Approve(t, version)
		expectVersion(t, c, release.Bundle(t, version), version)
		now.expect(t, c, change{
			Revisions: 1,
			Rolled:    []string{"agones-allocator", "agones-controller", "agones-extensions", "agones-ping"},
		})
		expectTrust(t, c)
		running.expectUntouched(t, c)
	}

	step(t, "to the patch 1.52.2", func(t *testing.T) { hop(t, "1.52.2") })
	step(t, "a minor's channel offers no more", func(t *testing.T) {
		// AtLatestKnown is also shown on the way to the next plan, so it must last while OLM is made to resolve again.
		for round := range 3 {
			c.Patch(t, harness.Subscriptions, namespace, harness.Package, fmt.Sprintf("metadata: {annotations: {round: '%d'}}", round))
			time.Sleep(time.Second)
			harness.Eventually(t, "the Subscription to rest", func() error { return restsAt(c, "1.52.2") })
		}

		// OLM unpacks a bundle before it plans for it.
		jobs := strings.Fields(c.Kubectl(t, "get", "jobs", "-n", harness.OLMNamespace, "-o", "name"))
		if len(jobs) != 2 {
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

// restsAt returns nil if the Subscription has a version, and nothing more to install.
func restsAt(c *harness.Cluster, version string) error {
	subscription, err := harness.Get[olmv1alpha1.Subscription](c, harness.Subscriptions, namespace, harness.Package)
	if err != nil {
		return err
	}

	status := subscription.Status
	for _, busy := range []olmv1alpha1.SubscriptionConditionType{
		olmv1alpha1.SubscriptionResolutionFailed,
		olmv1alpha1.SubscriptionInstallPlanPending,
	} {
		if status.GetCondition(busy).Status == "True" {
			return fmt.Errorf("it is %s", busy)
		}
	}
	if status.State != olmv1alpha1.SubscriptionStateAtLatest || status.CurrentCSV != harness.Agones.CSVName(version) {
		return fmt.Errorf("it is %s with %s", status.State, status.CurrentCSV)
	}
	return nil
}

// TestUpgradeThroughAFaultySchema passes upstream's 1.47.0, which refuses a value that its neighbours accept.
func TestUpgradeThroughAFaultySchema(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	const spread = "[{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway}]"
	c := harness.NewCluster(t)
	c.StartOLM(t)
	c.Subscribe(t, harness.Publish(t, ">=1.46.0 <=1.48.0"), "stable", "1.46.0")
	c.Approve(t, "1.46.0")
	c.CreateResource(t, harness.Agones.NewResource(t, "{agones: {controller: {topologySpreadConstraints: "+spread+"}}}"))
	c.AwaitDeployed(t, "agones 1.46.0")

	for _, version := range []string{"1.47.0", "1.48.0"} {
		c.Approve(t, version)
		c.AwaitDeployed(t, "agones "+version)
		if len(deployment(t, c, "agones-controller").Spec.Template.Spec.TopologySpreadConstraints) != 1 {
			t.Errorf("%s lost the value", version)
		}
	}
}
