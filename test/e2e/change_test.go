//go:build real

package e2e

import (
	"maps"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/test/harness"
)

var secrets = corev1.SchemeGroupVersion.WithResource("secrets")

// addClientCA is a patch that adds a key with the shape of PEM.
const addClientCA = `stringData: {studio.crt: "-----BEGIN CERTIFICATE-----\r\nc3R1ZGlv\n-----END CERTIFICATE-----\n"}`

func TestChange(t *testing.T) {
	t.Parallel()
	c, _ := withOperator(t, newest)
	c.CreateResource(t, harness.Agones.NewResource(t, "{}"))
	c.AwaitDeployed(t)
	now := observe(t, c)

	step(t, "a value makes one revision, and emptying the spec restores the default", func(t *testing.T) {
		c.PatchSpec(t, "{agones: {ping: {replicas: 5}}}")
		now.expect(t, c, change{Revisions: 1})
		expectReplicas(t, c, "agones-ping", 5)

		c.PatchSpec(t, "null")
		now.expect(t, c, change{Revisions: 1})
		expectReplicas(t, c, "agones-ping", 2)
	})

	step(t, "a new allocator IP reissues only the allocator's certificate", func(t *testing.T) {
		c.PatchSpec(t, "{agones: {allocator: {service: {loadBalancerIP: 192.0.2.7}}}}")
		now.expect(t, c, change{
			Revisions: 1,
			Rolled:    []string{"agones-allocator"},
			Reissued:  []string{"allocator-tls/tls.crt", "allocator-tls/tls.key"},
		})
		verifyAllocator(t, c, "192.0.2.7")
	})

	const added = "allocator-client-ca/studio.crt"
	step(t, "a client CA that a user adds is taken in", func(t *testing.T) {
		c.Patch(t, secrets, namespace, "allocator-client-ca", addClientCA)
		now.expect(t, c, change{Revisions: 1, Reissued: []string{added}})
	})

	step(t, "rotation reissues every certificate and rolls the pods that use one", func(t *testing.T) {
		all := slices.Sorted(maps.Keys(now.Certificates))
		generated := slices.DeleteFunc(all, func(key string) bool { return key == added })

		c.PatchSpec(t, "{operator: {rotateCertificates: first, rotationGrace: 0s}}")
		now.expect(t, c, change{
			Revisions: 1,
			Rolled:    []string{"agones-allocator", "agones-controller", "agones-extensions"},
			Reissued:  generated,
		})
		expectTrust(t, c)
	})

	step(t, "a deleted Deployment comes back", func(t *testing.T) {
		c.Kubectl(t, "delete", "-n", namespace, "--cascade=orphan", "deployment/agones-controller")
		harness.Eventually(t, "the Deployment", func() error {
			_, err := c.Kube.AppsV1().Deployments(namespace).Get(t.Context(), "agones-controller", metav1.GetOptions{})
			return err
		})
		now.expect(t, c, change{})
	})

	step(t, "deleted Secrets come back the same", func(t *testing.T) {
		harness.Check(t, c.Kube.CoreV1().Secrets(namespace).DeleteCollection(t.Context(), metav1.DeleteOptions{}, ofRelease))
		harness.Check(t, c.Kube.CoreV1().Secrets("default").DeleteCollection(t.Context(), metav1.DeleteOptions{}, ofRelease))
		now.expect(t, c, change{})
	})

	step(t, "a client CA that a user removes stays away", func(t *testing.T) {
		want := change{Revisions: 1, Reissued: []string{added}}
		// A reconcile that is already under way puts the key back.
		harness.Eventually(t, "the release to let go of the key", func() error {
			c.Patch(t, secrets, namespace, "allocator-client-ca", "data: {studio.crt: null}")
			return now.differsBy(observe(t, c), want)
		})
		now.expect(t, c, want)
	})

	step(t, "the kept certificates are seeded again from those in use", func(t *testing.T) {
		harness.Check(t, c.Kube.CoreV1().Secrets(namespace).Delete(t.Context(), "agones-certificates", metav1.DeleteOptions{}))
		// The first may be under way already, and bring the Secret back from the release with no new revision.
		c.AwaitReconciles(t, 2)
		revisions := observe(t, c).Revision - now.Revision
		now.expect(t, c, change{Revisions: min(1, revisions)})

		if len(secret(t, c, "agones-certificates").Data["webhook.key"]) == 0 {
			t.Error("the webhook's key is not kept")
		}
		expectTrust(t, c)
	})

	expectNothingForbidden(t, c)
}
