//go:build real

package parity

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agones-operator/agones-olm/test/harness"
)

// expectLeftAlone watches an object for a while, since nothing says that a fight over it will never start.
func (r *run) expectLeftAlone(t *testing.T, object string, writes int) {
	t.Helper()
	if !r.isOperator() {
		return
	}
	time.Sleep(3 * time.Second)
	r.installer.catchUp(t)

	if got := r.countWrites(t, object); got != writes {
		t.Errorf("the operator has written %s %d times, want %d", object, got, writes)
	}
	if repairs := r.kubectl(t, "get", "events", "--field-selector=reason=DriftRepaired", "--output=name"); repairs != "" {
		t.Errorf("the operator has repaired drift: %s", repairs)
	}
}

// repeatedVariable overrides one of a chart's variables by naming it again, which works because the last one wins.
func repeatedVariable(folder, name, original, override string) test {
	return func(t *testing.T, shared *harness.Cluster) {
		charts := chartsOf(t, folder)
		deployment := "deployments/" + charts[0].Name
		values := fmt.Sprintf(".spec.template.spec.containers[0].env[?(@.name==%q)].value", name)

		scenario{charts: charts, replace: true, script: func(t *testing.T, r *run) {
			r.apply(t, "{}")
			r.apply(t, fmt.Sprintf("{extraEnv: [{name: %s, value: %q}]}", name, override))
			r.expectField(t, deployment, values, original+" "+override)
			r.restart(t)
			r.expectLeftAlone(t, deployment, 2)

			r.apply(t, "{}")
			r.expectField(t, deployment, values, original)
			r.remove(t)
		}}.compare(t, shared)
	}
}

func testPortWithTwoProtocols(t *testing.T, shared *harness.Cluster) {
	const service, protocols = "services/arena", ".spec.ports[?(@.port==7777)].protocol"
	scenario{charts: chartsOf(t, "port-two-protocols"), replace: true, script: func(t *testing.T, r *run) {
		r.apply(t, "{}")
		r.apply(t, "{udp: true}")
		r.expectField(t, service, protocols, "TCP UDP")
		r.restart(t)
		r.expectLeftAlone(t, service, 2)

		r.apply(t, "{}")
		r.expectField(t, service, protocols, "TCP")
		r.remove(t)
	}}.compare(t, shared)
}

func testPullSecretAdded(t *testing.T, shared *harness.Cluster) {
	const entry = "{name: courier-dockercfg-x7k2p}"
	testAddedEntry(t, shared, "pull-secret-added", "serviceaccounts/courier", "/imagePullSecrets", entry)
}

func testWebhookSelectorAdded(t *testing.T, shared *harness.Cluster) {
	const list, entry = "/webhooks/0/namespaceSelector/matchExpressions", "{key: kubernetes.azure.com/managedby, operator: NotIn, values: [aks]}"
	testAddedEntry(t, shared, "webhook-selector-added", "validatingwebhookconfigurations/usher", list, entry)
}

// testAddedEntry appends to one of the chart's lists, as OpenShift and AKS do. The list is named by a JSON pointer.
func testAddedEntry(t *testing.T, shared *harness.Cluster, folder, object, list, entry string) {
	scenario{charts: chartsOf(t, folder), script: func(t *testing.T, r *run) {
		r.apply(t, "{}")
		r.step(t, "the platform adds an entry", func() {
			r.kubectl(t, "patch", object, "--type=json", "--patch", "[{op: add, path: "+list+"/-, value: "+entry+"}]")
		})
		r.restart(t)
		r.expectLeftAlone(t, object, 1)

		if r.isOperator() {
			expectOwnEntryRestored(t, r, object, list)
		}
		r.remove(t)
	}}.compare(t, shared)
}

// expectOwnEntryRestored shows that the list is still under drift correction, which Helm does not have.
func expectOwnEntryRestored(t *testing.T, r *run, object, list string) {
	entries := func() []string {
		path := strings.NewReplacer("/0/", "[0].", "/", ".").Replace(list)
		return slices.Sorted(strings.FieldsSeq(r.field(t, object, path+"[*]")))
	}
	want := entries()

	r.kubectl(t, "patch", object, "--type=json", "--patch", "[{op: remove, path: "+list+"/0}]")
	harness.Eventually(t, "the chart's entry to come back", func() error {
		if got := entries(); len(got) != 2 || !slices.Equal(got, want) {
			return fmt.Errorf("the list has %s, want %s", got, want)
		}
		return nil
	})
}
