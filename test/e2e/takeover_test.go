//go:build real

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agones-operator/agones-olm/test/harness"
)

// guide holds the shell blocks of docs/takeover.md, so that what users are told is what is tested.
type guide struct{ variables, disarm, write, create, check string }

func readGuide(t *testing.T) guide {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(harness.Checkout(), "docs", "takeover.md"))
	harness.Check(t, err)

	blocks := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(string(text), -1)
	if len(blocks) != 5 {
		t.Fatalf("the guide has %d shell blocks, and the test knows 5", len(blocks))
	}
	return guide{
		variables: blocks[0][1],
		disarm:    blocks[1][1],
		write:     blocks[2][1],
		create:    blocks[3][1],
		check:     blocks[4][1],
	}
}

func (g guide) run(t *testing.T, c *harness.Cluster, script string) {
	t.Helper()
	harness.Check(t, c.Try("sh", "-ec", g.variables+script))
}

// helmInstalled returns a cluster with upstream's chart, a changed value, a client CA of the user's, and games.
func helmInstalled(t *testing.T) (*harness.Cluster, games) {
	t.Helper()
	c := harness.NewCluster(t)
	// Server-side apply refuses the CRDs of upstream's 1.60.0.
	harness.Check(t, c.Try("helm", "install", harness.Name, harness.UpstreamChart(newest), "-n", namespace, "--create-namespace",
		"--server-side=false", "--set", "agones.ping.replicas=5"))
	c.Patch(t, secrets, namespace, "allocator-client-ca", addClientCA)

	// No pod answers the webhooks.
	failurePolicy := func(policy string) {
		patch := fmt.Sprintf(`[{"op": "replace", "path": "/webhooks/0/failurePolicy", "value": %q}]`, policy)
		c.Kubectl(t, "patch", "--type=json", "-p", patch,
			"validatingwebhookconfiguration/agones-validation-webhook", "mutatingwebhookconfiguration/agones-mutation-webhook")
	}
	failurePolicy("Ignore")
	running := startGames(t, c)
	failurePolicy("Fail")
	return c, running
}

func TestTakeover(t *testing.T) {
	t.Parallel()
	g := readGuide(t)
	release := harness.Publish(t, newest)

	t.Run("by the guide, through OLM", func(t *testing.T) {
		t.Parallel()
		c, running := helmInstalled(t)
		before := certificates(t, c)
		g.run(t, c, g.disarm)

		c.StartOLM(t)
		c.Subscribe(t, release, "stable", newest)
		c.Approve(t, newest)
		g.takeOver(t, c, running, before)
	})

	t.Run("after a plain helm upgrade", func(t *testing.T) {
		t.Parallel()
		c, running := helmInstalled(t)
		harness.Check(t, c.Try("helm", "upgrade", harness.Name, harness.UpstreamChart(newest), "-n", namespace,
			"--reuse-values", "--set", "agones.crds.cleanupOnDelete=false"))
		c.InstallBundle(t, release.Bundle(t, newest))
		g.takeOver(t, c, running, certificates(t, c))
	})
}

// takeOver is refused first, and then succeeds.
func (g guide) takeOver(t *testing.T, c *harness.Cluster, running games, before map[string]string) {
	expectKept := func() {
		t.Helper()
		if diff := cmp.Diff(before, certificates(t, c)); diff != "" {
			t.Errorf("certificates changed (-before +after):\n%s", diff)
		}
		expectTrust(t, c)
		expectReplicas(t, c, "agones-ping", 5)
		running.expectUntouched(t, c)
	}

	// Only the API server refuses this label.
	const spoil = `sed -i 's/^    ping:$/&\n      nodeSelector: {not a label: x}/' agones.yaml` + "\n"
	g.run(t, c, g.write+spoil+g.create)
	c.AwaitFailure(t, harness.Name, "not a label")
	expectKept()

	c.PatchSpec(t, "{agones: {ping: {nodeSelector: null}}}")
	c.AwaitDeployed(t, "agones "+newest, "delete hook off")
	g.run(t, c, g.check)
	adopted := observe(t, c)
	adopted.expect(t, c, change{})
	expectKept()

	remove(t, c)
	running.expectUntouched(t, c)
	if runs := len(c.DeleteHookRuns()); runs > 0 {
		t.Errorf("the delete hook ran %d times", runs)
	}
}
