//go:build real && platforms

package platforms

import (
	"fmt"
	"testing"
	"time"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

const extension = "clusterextension/" + harness.Package

func TestOLMv1TakesEveryHopFrom145(t *testing.T) {
	release := harness.Publish(t, ">=1.45")
	c := harness.NewCluster(t)
	c.StartOLMv1(t)

	var fleet string
	step(t, "CRDs that exist are adopted", func(t *testing.T) {
		c.Kubectl(t, "apply", "--server-side", "-f", release.Dir+"/bundles/agones-operator/1.45.0/manifests/fleets.agones.dev.crd.yaml")
		harness.Eventually(t, "a Fleet", func() error {
			return c.Try("kubectl", "create", "--validate=false", "-f", harness.Shared("agones-examples", "fleet.yaml"))
		})
		fleet = c.Kubectl(t, "get", "fleets", "-A", "-o", "jsonpath={.items[*].metadata.uid}")
		run(t, c, 0, "install --version 1.45.0 --registry "+release.Registry, "via olmv1", "Rolled out agones 1.45.0")
	})
	expectFleet := func(t *testing.T) {
		t.Helper()
		if now := c.Kubectl(t, "get", "fleets", "-A", "-o", "jsonpath={.items[*].metadata.uid}"); now != fleet || now == "" {
			t.Errorf("the Fleet was %q, and is %q", fleet, now)
		}
	}

	step(t, "the preflight passes each hop", func(t *testing.T) {
		run(t, c, 0, "install --version 1.60.0", "Rolled out agones 1.48.0", "Rolled out agones 1.60.0")
		expectField(t, c, extension, ".spec.install", "")
		expectFleet(t)
	})

	step(t, "deleting the extension keeps the resource", func(t *testing.T) {
		c.Kubectl(t, "delete", extension)
		harness.Eventually(t, "the operator to go", func() error {
			return c.Try("kubectl", "wait", "--for=delete", "--timeout=1s", "-n", harness.Namespace, "deployment/"+harness.Package)
		})
		expectField(t, c, "agones/"+harness.Name, ".metadata.deletionTimestamp", "")
		run(t, c, 0, "install --registry "+release.Registry, "Rolled out agones 1.60.0")
	})

	step(t, "uninstall keeps the Fleet", func(t *testing.T) {
		run(t, c, 0, "uninstall", "no object of the chart's CRDs was deleted")
		expectFleet(t)
	})
}

func TestOLMv1MovesToARebuildAndStays(t *testing.T) {
	release := harness.PublishInTurn(t, harness.StockRuntimeRelease.Runs(t, harness.RealCharts("1.60.0")))
	c := harness.NewCluster(t)
	c.StartOLMv1(t)
	run(t, c, 0, "install --approval Automatic --registry "+release.Registry, "Rolled out agones 1.60.0")

	fixture.WriteFile(t, release.Dir+"/config/agones.yaml", "extends: agones\n"+
		"catalog: {rebuilds: [1.60.0-1], deprecations: [{channel: stable, message: Follow a minor.}]}")
	shell(t, c, fmt.Sprintf("%s -C %s release --repo %s --versions 1.60.0 --registry %s --platform $(go env GOARCH)",
		harness.Binary(), release.Dir, harness.Shared("agones-charts"), release.Registry))
	// The default of the resource's status has changed since that release, and the changelog has this step.
	run(t, c, 1, "install", "--waive-preflight 1.60.0-1")
	run(t, c, 0, "install --version 1.60.0-1 --waive-preflight 1.60.0-1", "The operator 1.60.0-1 runs", "is deprecated: ", "Follow a minor.")

	// Each change to the extension makes OLM v1 choose again.
	for round := range 10 {
		c.Kubectl(t, "annotate", "--overwrite", extension, fmt.Sprint("round=", round))
		time.Sleep(time.Second)
		expectField(t, c, extension, ".status.install.bundle.name", harness.Agones.CSVName("1.60.0-1"))
	}
}

func TestOLMv1WaivesOneHop(t *testing.T) {
	const lobbyCRD = "templates/crds/lobby.yaml"
	last := fixture.Sample(t, "1.2.0")
	stricter := last.As("1.3.0").Edited(t, lobbyCRD, "players: {type: integer,", "players: {type: integer, minimum: 2,")
	release := harness.PublishInTurn(t, harness.Request{Product: harness.Sample, Charts: fixture.Repository(t, last, stricter), Versions: ">=1.2"})
	c := harness.NewClusterFor(t, harness.Sample)
	c.StartOLMv1(t)
	const install, extension = "--config sample install ", "clusterextension/sample-operator"

	run(t, c, 0, install+"--version 1.2.0 --registry "+release.Registry)
	c.Put(t, "default", "{apiVersion: games.example.com/v1, kind: Lobby, metadata: {name: solo}, spec: {players: 1}}")
	run(t, c, 1, install+"--version 1.3.0", "v1.spec.players: minimum constraint added", "--waive-preflight 1.3.0")

	step(t, "OLM v1 itself refuses it too", func(t *testing.T) {
		c.Kubectl(t, "patch", extension, "--type=merge", "-p", `{"spec": {"source": {"catalog": {"version": "1.3.0"}}}}`)
		shell(t, c, "until kubectl get "+extension+" -o yaml | grep 'minimum constraint'; do sleep 1; ((SECONDS < 120)); done")
	})

	run(t, c, 1, install+"--version 1.3.0 --waive-preflight 1.3.0", "Lobby default/solo: spec.players")
	c.Kubectl(t, "patch", "lobby/solo", "-n", "default", "--type=merge", "-p", `{"spec": {"players": 2}}`)
	run(t, c, 0, install+"--version 1.3.0 --waive-preflight 1.3.0", "preflight is off for this hop", "The operator 1.3.0 runs")
	expectField(t, c, extension, ".spec.install", "")
}
