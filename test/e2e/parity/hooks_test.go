//go:build real

package parity

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/harness"
)

func testUpgradeHook(t *testing.T, shared *harness.Cluster) {
	scenario{charts: chartsOf(t, "upgrade-hook"), volatile: []string{"namespaces"}, ownRevisions: true, script: func(t *testing.T, r *run) {
		r.apply(t, "{}")
		r.step(t, "a new namespace", func() {
			r.CreateNamespace(t, fmt.Sprint("newcomer-", r.isOperator()))
			if r.isOperator() {
				r.Nudge(t)
				count := len(strings.Fields(r.Kubectl(t, "get", "namespaces", "--output", "name")))
				r.awaitField(t, "configmaps/upgrade-hook-facts", ".data.namespaces", fmt.Sprint(count))
			}
		})
		r.restart(t)
		r.apply(t, `{tag: "2"}`)
		r.remove(t)
	}}.compare(t, shared)
}

func testFailingHook(t *testing.T, shared *harness.Cluster) {
	const failing = "{outcome: fail}"
	scenario{charts: chartsOf(t, "hook-fails"), script: func(t *testing.T, r *run) {
		r.apply(t, "{}")
		switch installer := r.installer.(type) {
		case *helm:
			if installer.upgradeCommand(r.version, failing).Run() == nil {
				t.Fatal("Helm did not notice the failure")
			}
		case *operator:
			installer.setSpec(t, failing)
			r.AwaitFailure(t, r.Product.Name, "b-migration")
			r.RestartOperator(t)
			r.AwaitFailure(t, r.Product.Name, "b-migration")
		}
		r.expectField(t, "configmaps/settings", ".data.outcome", "succeed")
		r.expectField(t, "jobs", ".items[*].metadata.name", "a-backup b-migration")

		r.apply(t, "{outcome: recover}")
		r.remove(t)
	}}.compare(t, shared)
}

func testHookThatIsSlowToGo(t *testing.T, shared *harness.Cluster) {
	const hook, edit = "configmaps/db-migration", "{note: two}"
	setFinalizers := func(t *testing.T, r *run, list string) {
		r.kubectl(t, "patch", hook, "--type=merge", "--patch", "metadata: {finalizers: "+list+"}")
	}

	// Helm stores the upgrade that fails as a revision of its own.
	scenario{charts: chartsOf(t, "stateful"), ownRevisions: true, script: func(t *testing.T, r *run) {
		r.apply(t, "{}")
		setFinalizers(t, r, "[example.com/hold]")

		before := r.countWrites(t, hook)
		switch installer := r.installer.(type) {
		case *helm:
			upgrade := installer.upgradeCommand(r.version, edit)
			upgrade.Args = append(upgrade.Args, "--wait", "--timeout=2s")
			if upgrade.Run() == nil {
				t.Fatal("Helm did not wait for the hook")
			}
		case *operator:
			installer.setSpec(t, edit)
			r.AwaitNotReady(t, "WaitingForHook", "db-migration")
			r.Patch(t, r.Product.Resources, r.Product.Namespace, r.Product.Name, "metadata: {annotations: {agones-olm/hook-timeout: 3s}}")
			r.AwaitFailure(t, r.Product.Name, "db-migration", "3s")
		}
		if requests := r.countWrites(t, hook) - before; requests > 10 {
			t.Errorf("it took %d requests to wait for the hook", requests)
		}
		r.expectField(t, "statefulsets/db", ".spec.template.spec.containers[0].args[0]", "one")

		setFinalizers(t, r, "null")
		if r.isOperator() {
			r.Nudge(t)
		}
		r.apply(t, edit)
		r.remove(t)
	}}.compare(t, shared)
}
