package apply

import (
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/test/fixture"
)

func TestAwaited(t *testing.T) {
	const (
		deployment = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a, namespace: ns, generation: 2}, spec: {replicas: 1}, status: "
		rolledOut  = "updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1, conditions: [{type: Available, status: 'True'}]"
		apiService = "{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: a}, status: "
	)
	for text, want := range map[string]string{
		deployment + "{observedGeneration: 2, replicas: 1, " + rolledOut + "}}": "",
		deployment + "{observedGeneration: 2, replicas: 2, " + rolledOut + "}}": "Deployment ns/a (Pending termination: 1)",
		deployment + "{observedGeneration: 1, replicas: 1, " + rolledOut + "}}": "Deployment ns/a (Deployment generation is 2, but latest observed generation is 1)",

		deployment + "{observedGeneration: 2, conditions: [{type: ReplicaFailure, status: 'True', message: no quota}]}}": "Deployment ns/a (Replicas: 0/1: no quota)",

		apiService + "{}}": "APIService a (not checked yet)",
		apiService + "{conditions: [{type: Available, status: 'False', reason: MissingEndpoints}]}}": "APIService a (not available: MissingEndpoints)",
		apiService + "{conditions: [{type: Available, status: 'True'}]}}":                            "",

		// Many clusters have no load balancers, and a game does not need the chart's.
		"{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {type: LoadBalancer, clusterIP: 192.0.2.1}}": "",
	} {
		live := &Object{}
		fixture.Must(t, yaml.Unmarshal([]byte(text), live))
		if got := Awaited(live); got != want {
			t.Errorf("%s\ngives %q, want %q", text, got, want)
		}
	}
}
