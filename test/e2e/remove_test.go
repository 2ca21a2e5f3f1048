//go:build real

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/agones-operator/agones-olm/test/harness"
)

var resourcesOfRelease = []string{
	"deployments.v1.apps", "replicasets.v1.apps", "jobs.v1.batch",
	"services.v1.", "secrets.v1.", "configmaps.v1.", "serviceaccounts.v1.",
	"priorityclasses.v1.scheduling.k8s.io",
	"apiservices.v1.apiregistration.k8s.io",
	"validatingwebhookconfigurations.v1.admissionregistration.k8s.io",
	"mutatingwebhookconfigurations.v1.admissionregistration.k8s.io",
	"clusterroles.v1.rbac.authorization.k8s.io",
	"clusterrolebindings.v1.rbac.authorization.k8s.io",
	"rolebindings.v1.rbac.authorization.k8s.io",
}

// remove deletes the usual resource, and checks that the release leaves nothing behind but what games need.
func remove(t *testing.T, c *harness.Cluster) {
	t.Helper()
	c.DeleteResource(t, harness.Name)
	expectNothingLeft(t, c)
}

func expectNothingLeft(t *testing.T, c *harness.Cluster) {
	t.Helper()
	harness.Eventually(t, "the release's objects to go", func() error {
		for _, resource := range resourcesOfRelease {
			parsed, _ := schema.ParseResourceArg(resource)
			// The operator labels what it makes, but ReplicaSets have only the chart's labels.
			selector := metav1.ListOptions{LabelSelector: "helm.sdk.operatorframework.io/chart"}
			if parsed.Resource == "replicasets" {
				selector = ofRelease
			}

			left, err := c.Dynamic.Resource(*parsed).List(t.Context(), selector)
			if err != nil {
				return err
			}
			for _, o := range left.Items {
				if isSDKs := strings.HasPrefix(o.GetName(), "agones-sdk"); !isSDKs || len(listGames(t, c)) == 0 {
					return fmt.Errorf("%s/%s is left", parsed.Resource, o.GetName())
				}
			}
		}
		return nil
	})
}

func TestRemove(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	const armed = "{agones: {crds: {cleanupOnDelete: true}}}"
	c, bundle := withOperator(t, newest)
	running := startGames(t, c)
	expectSpared := func(t *testing.T) {
		t.Helper()
		if runs := len(c.DeleteHookRuns()); runs > 0 {
			t.Errorf("the delete hook ran %d times", runs)
		}
		running.expectUntouched(t, c)
	}

	step(t, "game servers stay by default", func(t *testing.T) {
		c.CreateResource(t, bundle.Example(t, "Agones"))
		c.AwaitDeployed(t)
		remove(t, c)
		expectSpared(t)
	})

	step(t, "a foreground deletion leaves nothing, and the resource can be created again", func(t *testing.T) {
		c.CreateResource(t, bundle.Example(t, "Agones"))
		c.AwaitDeployed(t)

		// The garbage collector races the operator for Helm's record of the release.
		c.Kubectl(t, "delete", "agones", harness.Name, "-n", namespace, "--cascade=foreground", "--timeout=4m")
		expectNothingLeft(t, c)

		c.CreateResource(t, bundle.Example(t, "Agones"))
		c.AwaitDeployed(t)
		remove(t, c)
		expectSpared(t)
	})

	step(t, "the guide's backup brings the certificates back", func(t *testing.T) {
		guide := shellBlocks(t, "incidents.md")
		backup, restore := guide[len(guide)-2], guide[len(guide)-1]
		c.CreateResource(t, bundle.Example(t, "Agones"))
		c.AwaitReady(t, newest)
		before := certificates(t, c)

		harness.Check(t, c.Try("sh", "-ec", backup))
		remove(t, c)
		harness.Check(t, c.Try("sh", "-ec", restore))
		c.CreateResource(t, bundle.Example(t, "Agones"))
		c.AwaitReady(t, newest)
		if diff := cmp.Diff(before, certificates(t, c)); diff != "" {
			t.Errorf("certificates changed (-before +after):\n%s", diff)
		}
		remove(t, c)
	})

	step(t, "turning the hook on and off disarms it", func(t *testing.T) {
		c.CreateResource(t, harness.Agones.NewResource(t, "{}"))
		c.AwaitDeployed(t, "delete hook off")
		c.PatchSpec(t, armed)
		c.AwaitDeployed(t, "delete hook armed")
		c.PatchSpec(t, "{agones: {crds: {cleanupOnDelete: false}}}")
		c.AwaitDeployed(t, "delete hook off")
		remove(t, c)
		expectSpared(t)
	})

	step(t, "a failed install never runs the hook", func(t *testing.T) {
		// Only the API server refuses this.
		c.CreateResource(t, harness.Agones.NewResource(t, `{agones: {crds: {cleanupOnDelete: true}, ping: {nodeSelector: {"not a label": x}}}}`))
		c.AwaitFailure(t, harness.Name, "not a label")
		expectSpared(t)

		c.PatchSpec(t, "{agones: {ping: null}}")
		c.AwaitDeployed(t, "delete hook armed")
		expectSpared(t)
	})

	step(t, "the hook destroys game servers when asked to", func(t *testing.T) { expectDestruction(t, c, bundle) })

	step(t, "a withdrawn hook image is replaced", func(t *testing.T) {
		bundle := harness.Publish(t, middle).Bundle(t, middle)
		c.InstallBundle(t, bundle)
		startGames(t, c)
		c.CreateResource(t, harness.Agones.NewResource(t, armed))
		c.AwaitDeployed(t, "delete hook armed")
		expectDestruction(t, c, bundle)
	})
	expectNothingForbidden(t, c)
}

func expectDestruction(t *testing.T, c *harness.Cluster, bundle *harness.Bundle) {
	t.Helper()
	earlier := len(c.DeleteHookRuns())
	remove(t, c)
	runs := c.DeleteHookRuns()[earlier:]
	if len(runs) != 1 {
		t.Fatalf("the delete hook ran %d times, want once", len(runs))
	}

	image := runs[0].Spec.Containers[0].Image
	if !strings.Contains(image, "alpine/kubectl:") {
		t.Errorf("the hook runs %s, which is withdrawn", image)
	}
	expectRelated(t, bundle, image)

	if left := listGames(t, c); len(left) > 0 {
		t.Errorf("%d Fleets and GameServers are left", len(left))
	}
}
