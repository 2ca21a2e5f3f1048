//go:build real

package install

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/agones-operator/agones-olm/test/harness"
)

const allocator = "agones-allocator"

func allocatorService(t *testing.T, c *harness.Cluster) *corev1.Service {
	t.Helper()
	service, err := c.Kube.CoreV1().Services(namespace).Get(t.Context(), allocator, metav1.GetOptions{})
	harness.Check(t, err)
	return service
}

func portsOf(service *corev1.Service) (ports []string) {
	for _, port := range service.Spec.Ports {
		ports = append(ports, fmt.Sprintf("%s %d to %s", port.Name, port.Port, &port.TargetPort))
	}
	return ports
}

var toProxy = []string{"https 443 to 9443"}

// expectProxied wants what upstream's example has its users patch in by hand.
func expectProxied(t *testing.T, c *harness.Cluster) {
	t.Helper()
	expectEqual(t, "the Service's ports", portsOf(allocatorService(t, c)), toProxy)
	expectOnlyProxyOpen(t, c)
	containers := deployment(t, c, allocator).Spec.Template.Spec.Containers
	if len(containers) != 2 {
		t.Fatalf("the allocator has %d containers, want itself and the proxy", len(containers))
	}
	for name, want := range map[string]string{"DISABLE_TLS": "true", "DISABLE_MTLS": "true", "GRPC_PORT": "8443"} {
		expectEqual(t, name, variable(containers[0], name), &corev1.EnvVar{Name: name, Value: want})
	}
	proxy := containers[1]
	expectEqual(t, "the proxy's name", proxy.Name, "esp")
	expectEqual(t, "the proxy's image", proxy.Image, "gcr.io/endpoints-release/endpoints-runtime:2")
	expectEqual(t, "the proxy's port", proxy.Ports[0].ContainerPort, 9443)
	expectEqual(t, "the proxy's arguments", proxy.Args, []string{
		"--listener_port=9443", "--generate_self_signed_cert", "--backend=grpc://127.0.0.1:8443",
		"--service=agones-allocation.endpoints.my-games.cloud.goog", "--rollout_strategy=managed",
	})
	expectEqual(t, "workload identity", field(t, c, "serviceaccount/"+allocator, `.metadata.annotations.iam\.gke\.io/gcp-service-account`),
		"ae-esp-sa@my-games.iam.gserviceaccount.com")
}

// expectOnlyProxyOpen reads the policy, since no network plugin here could enforce it.
func expectOnlyProxyOpen(t *testing.T, c *harness.Cluster) {
	t.Helper()
	policy, err := c.Kube.NetworkingV1().NetworkPolicies(namespace).Get(t.Context(), allocator, metav1.GetOptions{})
	harness.Check(t, err)
	expectEqual(t, "the pods under the policy", policy.Spec.PodSelector.MatchLabels, allocatorService(t, c).Spec.Selector)

	var open []int
	for _, rule := range policy.Spec.Ingress {
		for _, port := range rule.Ports {
			open = append(open, port.Port.IntValue())
		}
	}
	expectEqual(t, "the open ports", open, []int{9443, 8080})
}

func testEndpoint(t *testing.T, c *harness.Cluster) {
	expectProxied(t, c)
	service, generation := allocatorService(t, c), deployment(t, c, allocator).Generation
	c.AwaitReconciles(t, 10)
	expectProxied(t, c)
	// Unwritten, it cannot have led to the plaintext port even for a moment.
	expectEqual(t, "the Service's resourceVersion", allocatorService(t, c).ResourceVersion, service.ResourceVersion)
	expectEqual(t, "the Deployment's generation", deployment(t, c, allocator).Generation, generation)
}

func testEndpointVariables(t *testing.T, c *harness.Cluster) {
	args := []string{
		"export", "allocation-endpoint-vars", "--context", "test=40",
		"--authorized-member", "serviceAccount:match@my-games.iam.gserviceaccount.com",
	}
	expectInOrder(t, run(t, c, 1, args...), "context test", "no external address")
	_, err := c.Kube.CoreV1().Services(namespace).Patch(t.Context(), allocator, types.MergePatchType,
		[]byte(`{"status":{"loadBalancer":{"ingress":[{"ip":"192.0.2.7"}]}}}`), metav1.PatchOptions{}, "status")
	harness.Check(t, err)
	var variables map[string]any
	harness.Check(t, json.Unmarshal([]byte(run(t, c, 0, append(args, "--version", "1.58.0")...)), &variables))
	expectEqual(t, "variables", variables, map[string]any{
		"project_id": "my-games", "workload-pool": "my-games.svc.id.goog", "agones-namespace": namespace,
		"authorized_members": []any{"serviceAccount:match@my-games.iam.gserviceaccount.com"},
		"clusters_info":      `[{"name":"test","endpoint":"192.0.2.7","namespace":"default","allocation_weight":40}]`,
	})
	expectInOrder(t, run(t, c, 1, append(args, "--version", "1.60.0")...), "it runs agones 1.58.0")
	expectInOrder(t, run(t, c, 1, append(args, "--game-namespace", "other")...), "its game servers are in default")
}

// testEndpointOff keeps one plaintext pod running, as a slow rollout would.
func testEndpointOff(t *testing.T, c *harness.Cluster) {
	template := deployment(t, c, allocator).Spec.Template
	straggler := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "straggler", Labels: template.Labels}, Spec: template.Spec}
	_, err := c.Kube.CoreV1().Pods(namespace).Create(t.Context(), straggler, metav1.CreateOptions{})
	harness.Check(t, err)
	run(t, c, 0, "install", "--set", "allocationEndpoint.projectID=")
	c.AwaitReconciles(t, 1)
	containers := deployment(t, c, allocator).Spec.Template.Spec.Containers
	expectEqual(t, "containers", len(containers), 1)
	expectEqual(t, "DISABLE_TLS", variable(containers[0], "DISABLE_TLS").Value, "false")
	expectEqual(t, "the Service's ports beside a plaintext pod", portsOf(allocatorService(t, c)), toProxy)
	expectOnlyProxyOpen(t, c)

	harness.Check(t, c.Kube.CoreV1().Pods(namespace).Delete(t.Context(), straggler.Name, metav1.DeleteOptions{}))
	harness.Eventually(t, "the Service to get its port back", func() error {
		c.AwaitReconciles(t, 1)
		if ports := portsOf(allocatorService(t, c)); !slices.Equal(ports, []string{"https 443 to 8443"}) {
			return fmt.Errorf("it has %q", ports)
		}
		return harness.Gone(c.Kube.NetworkingV1().NetworkPolicies(namespace).Get(t.Context(), allocator, metav1.GetOptions{}))
	})
	printed := run(t, c, 1, "export", "allocation-endpoint-vars", "--context", "test", "--authorized-member", "user:a@example.com")
	expectInOrder(t, printed, "it has no proxy")
}
