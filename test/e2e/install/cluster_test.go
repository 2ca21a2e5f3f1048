//go:build real

package install

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/test/harness"
)

// portable are the options that OLM v0 can carry too.
var portable = []string{
	"--toleration", "agones.dev/agones-system=true:NoExecute", "--node-selector", "pool=system",
	"--resources", "limits.memory=700Mi", "--env", "GREETING=a,b=c", "--pull-secret", "robot",
}

func expectEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func deployment(t *testing.T, c *harness.Cluster, name string) *appsv1.Deployment {
	t.Helper()
	d, err := c.Kube.AppsV1().Deployments(namespace).Get(t.Context(), name, metav1.GetOptions{})
	harness.Check(t, err)
	return d
}

func variable(container corev1.Container, name string) *corev1.EnvVar {
	for _, env := range container.Env {
		if env.Name == name {
			return &env
		}
	}
	return nil
}

// expectPortable looks for those options on the live Deployment, beside what the CSV had there.
func expectPortable(t *testing.T, c *harness.Cluster) {
	t.Helper()
	pod := deployment(t, c, harness.Package).Spec.Template.Spec
	container := pod.Containers[0]
	expectEqual(t, "tolerations", pod.Tolerations, []corev1.Toleration{
		{Key: "agones.dev/agones-system", Operator: "Equal", Value: "true", Effect: "NoExecute"},
	})
	expectEqual(t, "nodeSelector", pod.NodeSelector, map[string]string{"pool": "system", "kubernetes.io/os": "linux"})
	expectEqual(t, "memory limit", container.Resources.Limits.Memory().String(), "700Mi")
	expectEqual(t, "memory request", container.Resources.Requests.Memory().String(), "128Mi")
	expectEqual(t, "env", variable(container, "GREETING"), &corev1.EnvVar{Name: "GREETING", Value: "a,b=c"})
	expectEqual(t, "the running pod's secrets", c.Operator(t).Pod.Spec.ImagePullSecrets, []corev1.LocalObjectReference{{Name: "robot"}})
	if !strings.Contains(container.Image, "/agones@sha256:") {
		t.Errorf("the operator runs %s, not its published digest", container.Image)
	}
}

func field(t *testing.T, c *harness.Cluster, object, path string) string {
	t.Helper()
	return c.Kubectl(t, "get", "-n", namespace, object, "-o", "jsonpath={"+path+"}")
}

// startGames creates upstream's example Fleet and GameServer, and returns what games must go on returning.
// The release must be absent, because no pod would answer its webhooks.
func startGames(t *testing.T, c *harness.Cluster) string {
	t.Helper()
	for _, example := range []string{"fleet.yaml", "gameserver.yaml"} {
		harness.Eventually(t, example, func() error {
			return c.Try("kubectl", "create", "--validate=false", "-f", harness.Shared("agones-examples", example))
		})
	}
	started := games(t, c)
	if len(strings.Fields(started)) != 2 {
		t.Fatalf("want a Fleet and a GameServer, got %q", started)
	}
	return started
}

func games(t *testing.T, c *harness.Cluster) (identities string) {
	t.Helper()
	for _, resource := range []string{"fleets", "gameservers"} {
		list, err := c.Dynamic.Resource(harness.Fleets.GroupVersion().WithResource(resource)).List(t.Context(), metav1.ListOptions{})
		harness.Check(t, err)
		for _, item := range list.Items {
			identities += string(item.GetUID()) + "@" + item.GetResourceVersion() + " "
		}
	}
	return identities
}

// expectRemoved waits for the garbage collector, and then wants nothing of the operator or its release but what games need.
func expectRemoved(t *testing.T, c *harness.Cluster, moreKinds ...string) {
	t.Helper()
	kinds := append(moreKinds, "deployments", "services", "secrets", "serviceaccounts", "roles", "rolebindings", "leases", "clusterroles",
		"clusterrolebindings", "apiservices", "validatingwebhookconfigurations", "mutatingwebhookconfigurations")
	fleets, _ := c.Command("kubectl", "get", "fleets", "-o", "name").Output() // it fails once the CRD has gone
	hasGames := len(fleets) > 0
	harness.Eventually(t, "everything to go", func() error {
		var left []string
		for name := range strings.FieldsSeq(c.Kubectl(t, "get", strings.Join(kinds, ","), "--all-namespaces", "-o", "name")) {
			// These go only with the CRDs: the API server's entries for them, and OLM's roles for their users.
			ofCRD := strings.Contains(name, ".agones.dev") && !strings.Contains(name, "allocation.agones.dev")
			forGames := strings.Contains(name, "/agones-sdk") && hasGames
			if strings.Contains(name, "agones") && !ofCRD && !forGames {
				left = append(left, name)
			}
		}
		if len(left) > 0 {
			return errors.New(strings.Join(left, ", "))
		}
		return nil
	})
}
