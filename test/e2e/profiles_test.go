//go:build real

package e2e

import (
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/test/harness"
)

// Only the Prometheus Operator would read ServiceMonitors, so their schema does not matter.
const serviceMonitorCRD = `
metadata: {name: servicemonitors.monitoring.coreos.com}
spec:
  group: monitoring.coreos.com
  scope: Namespaced
  names: {kind: ServiceMonitor, plural: servicemonitors}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`

// signsOfProfile are objects that exist only if a profile's values took effect, and objects that then must not.
var signsOfProfile = map[string]struct{ present, absent []string }{
	"everything": {present: []string{
		"deployment/agones-processor", "pdb/agones-allocator-pdb", "servicemonitor/agones-controller-monitor",
	}},
	"cert-manager": {absent: []string{"secret/agones-cert", "secret/allocator-tls"}},
}

// TestProfiles installs each set of values that the operator's RBAC is derived from.
func TestProfiles(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	cfg, err := config.Load(t.TempDir(), "agones")
	harness.Check(t, err)

	c, _ := withOperator(t, newest)
	c.CreateNamespace(t, "games")
	var monitors apiextensionsv1.CustomResourceDefinition
	harness.Check(t, yaml.Unmarshal([]byte(serviceMonitorCRD), &monitors))
	c.PutCRDs(t, &monitors)

	step(t, "no spec", func(t *testing.T) {
		c.CreateResource(t, harness.Agones.NewResource(t, ""))
		c.AwaitDeployed(t)
		expectTrust(t, c)
		remove(t, c)
	})
	for _, profile := range cfg.Profiles {
		step(t, profile.Name, func(t *testing.T) {
			installProfile(t, c, profile)
			expectSigns(t, c, profile)
			remove(t, c)
		})
	}
	expectNothingForbidden(t, c)
}

// installProfile returns once the install has settled.
func installProfile(t *testing.T, c *harness.Cluster, profile config.Profile) {
	values := profile.Values
	if profile.AllFeatureGates {
		values = values.With("agones.featureGates", everyGate(t))
	}
	spec, err := yaml.Marshal(values)
	harness.Check(t, err)
	c.CreateResource(t, harness.Agones.NewResource(t, string(spec)))

	hook := "delete hook off"
	if cleanup, _ := values.Get("agones.crds.cleanupOnDelete"); cleanup == true {
		hook = "delete hook armed"
	}
	c.AwaitDeployed(t, hook)

	installed := observe(t, c)
	installed.expect(t, c, change{})
}

func expectSigns(t *testing.T, c *harness.Cluster, profile config.Profile) {
	signs := signsOfProfile[profile.Name]
	for _, object := range slices.Concat(signs.present, signs.absent) {
		exists := c.Kubectl(t, "get", "-n", namespace, "--ignore-not-found", "-o", "name", object) != ""
		if want := slices.Contains(signs.present, object); exists != want {
			t.Errorf("%s exists: %t, want %t", object, exists, want)
		}
	}

	if given, found := profile.Values.Get("agones.allocator.tlsKey"); found {
		used := string(secret(t, c, "allocator-tls").Data["tls.key"])
		if used != given {
			t.Error("the allocator does not use the key that was given")
		}
	}
	if _, found := profile.Values.Get("gameservers.namespaces"); found {
		_, err := c.Kube.CoreV1().ServiceAccounts("games").Get(t.Context(), "agones-sdk", metav1.GetOptions{})
		harness.Check(t, err)
	}
}

func everyGate(t *testing.T) string {
	t.Helper()
	var gates map[string]bool
	harness.Check(t, yaml.Unmarshal(upstreamFile(t, "defaultfeaturegates.yaml"), &gates))
	return strings.Join(slices.Sorted(maps.Keys(gates)), "=true&") + "=true"
}

// upstreamFile reads a file of the newest upstream chart.
func upstreamFile(t *testing.T, name string) []byte {
	t.Helper()
	return []byte(harness.Output(t, exec.Command("tar", "-xzOf", harness.UpstreamChart(newest), "agones/"+name)))
}
