//go:build real

package install

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/test/harness"
)

func TestManifests(t *testing.T) {
	t.Parallel()
	registry := published(t).Registry
	c := harness.NewCluster(t)
	const resource = "agones/" + harness.Name

	step(t, "a refusal changes nothing", func(t *testing.T) {
		demanding := filepath.Join(t.TempDir(), "config.yaml")
		const config = `{formatVersion: 1, extends: agones, kubernetes: [{from: "1.11", min: "1.99", max: "1.99"}]}`
		harness.Check(t, os.WriteFile(demanding, []byte(config), 0o600))
		expectInOrder(t, run(t, c, 1, "-C", published(t).Dir, "--config", demanding, "install"), "1.60.0 needs Kubernetes 1.99.0 or later")
		for want, args := range map[string][]string{
			"lacks the OLM":          {"--via", "olm"},
			"is not OpenShift":       {"--cluster-type", "openshift"},
			"has no version 1.57.0":  {"--version", "1.57.0"},
			"is not in channel":      {"--version", "1.58.0", "--channel", "stable-v1.59"},
			"cannot list resource":   {"--as", "nobody"},
			`"other" does not exist`: {"--context", "other"},
		} {
			expectInOrder(t, run(t, c, 1, append([]string{"install", "--registry", registry}, args...)...), want)
		}
		expectInOrder(t, run(t, c, 2, "install", "--registry", registry, "--approval", "Automatic"), "--via manifests cannot carry --approval")
		harness.Check(t, harness.Gone(c.Kube.CoreV1().Namespaces().Get(t.Context(), namespace, metav1.GetOptions{})))
		expectInOrder(t, run(t, c, 0, "uninstall"), "is not installed")
	})

	step(t, "a Helm release is not taken over by accident", func(t *testing.T) {
		chart := filepath.Join(t.TempDir(), "agones")
		harness.Output(t, c.Command("helm", "create", chart))
		harness.Output(t, c.Command("helm", "install", harness.Name, chart, "--namespace", "helm", "--create-namespace"))
		args := []string{"install", "--registry", registry, "--namespace", "helm"}
		expectInOrder(t, run(t, c, 1, args...), "agones 0.1.0 runs here already, as the release helm/agones", "--take-over")
		expectInOrder(t, run(t, c, 1, append(args, "--values", "-")...), "--take-over")
		expectInOrder(t, run(t, c, 1, append(args, "--take-over")...), "must start at the version that runs", "has no version 0.1.0")
		harness.Output(t, c.Command("helm", "uninstall", harness.Name, "--namespace", "helm"))
	})

	step(t, "a dry run of the first install", func(t *testing.T) {
		expectInOrder(t, run(t, c, 0, "install", "--registry", registry, "--dry-run"), "+++ Deployment agones-system/agones-controller", "0 to update, 0 to delete")
		harness.Check(t, harness.Gone(c.Kube.CoreV1().Namespaces().Get(t.Context(), namespace, metav1.GetOptions{})))
	})

	var running string
	step(t, "a timeout says what is stuck", func(t *testing.T) {
		// Under load, an earlier phase may be the one to run out of time. Each run goes on from the last.
		harness.Eventually(t, "the chart's own refusal", func() error {
			args := []string{
				"install", "--registry", registry, "--version", "1.58.0", "--timeout", "8s", "--set", "gameservers.namespaces={absent}",
				"--image-pull-policy", "Always", "--metrics-port", "9443", "--health-port", "9081",
			}
			printed := run(t, c, 1, append(args, portable...)...)
			return outputLacks(printed, `namespace "absent" does not exist`)
		})
		running = startGames(t, c)
	})

	expectOptions := func(t *testing.T) {
		t.Helper()
		expectPortable(t, c)
		container := deployment(t, c, harness.Package).Spec.Template.Spec.Containers[0]
		expectEqual(t, "pull policy", container.ImagePullPolicy, corev1.PullAlways)
		// The pod is ready, so its probes have answered on the new port.
		expectEqual(t, "ports", []int32{container.Ports[0].ContainerPort, container.Ports[1].ContainerPort}, []int32{9443, 9081})
		if !slices.Contains(container.Args, "--metrics-bind-address=:9443") {
			t.Errorf("the arguments are %q", container.Args)
		}
	}
	step(t, "the next run finishes, with the first one's options", func(t *testing.T) {
		const values = "allocationEndpoint: {projectID: my-games}\nagones: {ping: {replicas: 1}}"
		printed := runWithInput(t, c, values, 0, "install", "--values", "-", "--monitoring")
		expectInOrder(t, printed, "via manifests", "Warning: --monitoring is left out",
			"Deployed agones 1.58.0", "Rolled out", "Agones 1.58.0 is running")
		expectOptions(t)
		expectEqual(t, "ping replicas", deployment(t, c, "agones-ping").Status.AvailableReplicas, 1)
	})

	step(t, "the allocation endpoint survives ten reconciles", func(t *testing.T) { testEndpoint(t, c) })
	step(t, "Terraform's variables", func(t *testing.T) { testEndpointVariables(t, c) })

	step(t, "running again keeps the spec", func(t *testing.T) {
		spec, operator := field(t, c, resource, ".spec"), c.Operator(t).Pod.UID
		expectInOrder(t, run(t, c, 0, "install"), "Version:", "1.58.0", "Ready:", "yes", "agones-system/allocator-tls expires on",
			"Drift:", "none", "Next:", "1.59.0")
		expectEqual(t, "spec", field(t, c, resource, ".spec"), spec)
		expectEqual(t, "operator's pod", c.Operator(t).Pod.UID, operator)
		// Helm makes no revision for a default, so there is none to wait for.
		run(t, c, 0, "install", "--set", "gameservers.minPort=7000")
		expectEqual(t, "an earlier value", field(t, c, resource, ".spec.agones.ping.replicas"), "1")
	})

	step(t, "an upgrade goes one minor at a time", func(t *testing.T) {
		expectInOrder(t, run(t, c, 0, "install", "--version", "1.60.0", "--dry-run"),
			"With the operator 1.59.0", "agones-ping:1.58.0", "agones-ping:1.59.0", "With the operator 1.60.0", "agones-ping:1.59.0", "agones-ping:1.60.0",
			"1.59.0: 0 to create", "Deployment agones-system/agones-controller", "Certificates: none", "1.60.0: ")
		expectInOrder(t, run(t, c, 0, "install", "--version", "1.60.0"),
			"The operator 1.59.0 runs", "Deployed agones 1.59.0", "Rolled out agones 1.59.0", "Deployment of 1.60.0", "Rolled out agones 1.60.0")
		expectOptions(t)
		expectProxied(t, c)
		if image := deployment(t, c, "agones-controller").Spec.Template.Spec.Containers[0].Image; !strings.HasSuffix(image, ":1.60.0") {
			t.Errorf("the controller runs %s", image)
		}
		expectInOrder(t, run(t, c, 1, "install", "--version", "1.59.0"), "going down")
		expectInOrder(t, run(t, c, 1, "install", "--namespace", "other", "--registry", registry), "give --namespace agones-system")
	})

	step(t, "the allocation endpoint can be turned off", func(t *testing.T) { testEndpointOff(t, c) })

	step(t, "uninstall disarms the delete hook", func(t *testing.T) {
		expectInOrder(t, run(t, c, 0, "install", "--set", "agones.crds.cleanupOnDelete=true"), "delete hook armed")
		expectInOrder(t, run(t, c, 0, "uninstall"), "cleanupOnDelete to false", "Removed Agones", "Removed the operator")
		expectEqual(t, "runs of the hook", len(c.DeleteHookRuns()), 0)
		expectEqual(t, "games", games(t, c), running)
		expectRemoved(t, c, "agones")
	})

	step(t, "game servers go only when that is confirmed", func(t *testing.T) {
		// Agones's controller, which is gone, would have put this there.
		name := strings.TrimSpace(c.Kubectl(t, "get", "gameservers", "-o", "name"))
		c.Kubectl(t, "patch", name, "--type=merge", "-p", `{"metadata":{"finalizers":["agones.dev/controller"]}}`)
		running = games(t, c)
		for _, answer := range []string{"", "no\n"} {
			expectInOrder(t, runWithInput(t, c, answer, 1, "uninstall", "--delete-game-servers"), "fleets (1), gameservers (1)", "not confirmed")
		}
		expectEqual(t, "games", games(t, c), running)
		runWithInput(t, c, "yes\n", 0, "uninstall", "--delete-game-servers")
		expectEqual(t, "CRDs", c.Kubectl(t, "get", "crds", "-o", "name"), "")
		expectRemoved(t, c, "validatingadmissionpolicies", "validatingadmissionpolicybindings")
	})
}
