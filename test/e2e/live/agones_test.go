//go:build real

package live

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/test/harness"
)

const oldestAgones, olderAgones, newerAgones = "1.58.0", "1.59.0", "1.60.0"

func agonesSubject(t *testing.T) subject {
	return subject{
		Product: harness.Agones,
		charts:  harness.Shared("agones-charts"),
		older:   olderAgones, newer: newerAgones,
		mirrors: agonesMirrors(t),
		// Otherwise Agones asks a cloud's metadata server where it runs.
		values: config.Values{}.With("agones.cloudProduct", "generic").
			With("agones.allocator.replicas", 1).With("agones.ping.replicas", 1).With("agones.controller.replicas", 1),
		paths: valuePaths{
			replicas: "agones.extensions.replicas", annotations: "agones.extensions.annotations",
			optional: "agones.ping.install", crds: "agones.crds.install",
			spoilt: "agones.allocator.nodeSelector", spoiltValue: map[string]any{"not a label": "x"}, refusal: "not a label",
			crashing: "agones.controller.env", crashingValue: []any{map[string]any{"name": "FEATURE_GATES", "value": "Nonsense=true"}}, crashes: "agones-controller",
		},
		packagedKeys: config.Values{}.With("agones.controller.generateTLS", false).With("agones.allocator.generateTLS", false).
			With("agones.allocator.generateClientTLS", false).With("agones.crds.cleanupOnDelete", false),
		server: "agones-extensions", webhook: "agones-validation-webhook", optionalService: "agones-ping-http-service",
		aggregatedAPI: "/apis/allocation.agones.dev/v1",
		admit:         admitFleet, createGames: createFleet, play: allocate,
	}
}

const fleet = `
apiVersion: agones.dev/v1
kind: Fleet
metadata: {name: %s}
spec:
  replicas: 1
  template:
    spec:
      ports: [{name: game, containerPort: 7654%s}]
      health: {initialDelaySeconds: 60, periodSeconds: 30}
      template:
        spec:
          containers: [{name: game, image: ` + exampleImages + "/" + gameImage + `, securityContext: {runAsUser: 1000}}]
`

func parse(text string) *unstructured.Unstructured {
	parsed := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(text), parsed); err != nil {
		panic(err)
	}
	return parsed
}

func newFleet(name string, valid bool) *unstructured.Unstructured {
	if valid {
		return parse(fmt.Sprintf(fleet, name, ""))
	}
	// Only the webhook knows that a dynamic port must not name a host port.
	return parse(fmt.Sprintf(fleet, name, ", portPolicy: Dynamic, hostPort: 7001"))
}

func admitFleet(ctx context.Context, c *harness.Cluster, valid bool) error {
	_, err := c.Dynamic.Resource(harness.Fleets).Namespace(gameNamespace).Create(ctx, newFleet("trial", valid), dryRun)
	return err
}

func createFleet(t *testing.T, c *harness.Cluster) games {
	return createGame(t, c, harness.Fleets, newFleet("live", true))
}

// allocate waits for the Fleet to become Ready, and takes its server through the aggregated API.
func allocate(t *testing.T, c *harness.Cluster) (address string) {
	request := parse(`{apiVersion: allocation.agones.dev/v1, kind: GameServerAllocation, spec: {selectors: [{matchLabels: {agones.dev/fleet: live}}]}}`)
	allocations := request.GroupVersionKind().GroupVersion().WithResource("gameserverallocations")

	harness.Eventually(t, "the Fleet", func() error {
		if ready := c.Kubectl(t, "get", "fleet", "live", "-o", "jsonpath={.status.readyReplicas}"); ready != "1" {
			return fmt.Errorf("%q servers are ready", ready)
		}
		return nil
	})
	harness.Eventually(t, "an allocation", func() error {
		answer, err := c.Dynamic.Resource(allocations).Namespace(gameNamespace).Create(t.Context(), request, forReal)
		if err != nil {
			return err
		}

		host, _, _ := unstructured.NestedString(answer.Object, "status", "address")
		ports, _, _ := unstructured.NestedSlice(answer.Object, "status", "ports")
		if len(ports) == 0 {
			return errors.New("no server was allocated")
		}
		address = fmt.Sprintf("%s:%d", host, ports[0].(map[string]any)["port"])
		return nil
	})
	return address
}
