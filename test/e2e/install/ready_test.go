//go:build real

package install

import (
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

const statefulSet = `apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  serviceName: db
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      serviceAccountName: db
      containers: [{name: db, image: "registry.example.com/db:1.0.0"}]
`

func TestInstallWaitsForAStatefulSet(t *testing.T) {
	t.Parallel()
	chart := fixture.Chart{Name: "db", Version: "1.0.0", Files: map[string][]byte{
		"Chart.yaml":        []byte("apiVersion: v2\nname: db\nversion: 1.0.0\n"),
		"templates/db.yaml": []byte(statefulSet),
	}}
	release, _, err := harness.Scaffold(t, harness.Binary(), chart.Name, fixture.Repository(t, chart))
	harness.Check(t, err)
	c := harness.NewClusterFor(t, release.Product)
	install := []string{"-C", release.Dir, "--config", "db", "install", "--registry", release.Registry}

	// No pod can be made while its ServiceAccount is missing. Under load, an earlier phase may run out of time first.
	harness.Eventually(t, "the StatefulSet to be what is awaited", func() error {
		return outputLacks(run(t, c, 1, append(install, "--timeout", "10s")...), "the StatefulSet db has not rolled out")
	})

	c.Kubectl(t, "create", "serviceaccount", "db", "-n", "db-system")
	expectInOrder(t, run(t, c, 0, install...), "Rolled out db 1.0.0")
	expectEqual(t, "ready pods", c.Kubectl(t, "get", "statefulset/db", "-n", "db-system", "-o", "jsonpath={.status.readyReplicas}"), "1")
}

// Registries still hold operators on operator-sdk's runtime, which report no Ready.
func TestOperatorsWithoutReady(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	release := harness.PublishInTurn(t, harness.StockRuntimeRelease.Runs(t, harness.RealCharts("1.59.0")), harness.RealCharts("1.60.0"))
	c := harness.NewCluster(t)
	const resource, ready = "agones/" + harness.Name, `.status.conditions[?(@.type=="Ready")].status`
	installOld := []string{"install", "--registry", release.Registry, "--version", "1.59.0"}

	step(t, "uninstall disarms the delete hook", func(t *testing.T) {
		expectInOrder(t, run(t, c, 0, installOld...), "Rolled out agones 1.59.0")
		expectInOrder(t, run(t, c, 0, "install", "--set", "agones.crds.cleanupOnDelete=true"), "delete hook armed")
		expectEqual(t, "Ready", field(t, c, resource, ready), "")

		expectInOrder(t, run(t, c, 0, "uninstall"), "cleanupOnDelete to false", "Removed Agones", "Removed the operator")
		expectEqual(t, "runs of the hook", len(c.DeleteHookRuns()), 0)
	})

	step(t, "install upgrades from one", func(t *testing.T) {
		run(t, c, 0, installOld...)
		expectInOrder(t, run(t, c, 0, "install", "--version", "1.60.0"), "Rolled out agones 1.59.0", "Rolled out agones 1.60.0")
		expectEqual(t, "Ready", field(t, c, resource, ready), "True")
	})
}
