//go:build real

package e2e

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

// guide holds the shell blocks of docs/takeover.md, so that what users are told is what is tested.
type guide struct{ variables, install, save, create, check string }

func shellBlocks(t *testing.T, page string) (blocks []string) {
	t.Helper()
	text := fixture.ReadFile(t, filepath.Join(harness.Checkout(), "docs", page))
	for _, match := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(text, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

func readGuide(t *testing.T, release harness.Release) guide {
	t.Helper()
	blocks := shellBlocks(t, "takeover.md")
	if len(blocks) != 4 {
		t.Fatalf("the guide has %d shell blocks, and the test knows 4", len(blocks))
	}

	// The reader has a registry, and agones-olm on PATH.
	own := fmt.Sprintf("name=%s namespace=%s\nPATH=%s:$PATH\n", harness.Name, namespace, filepath.Dir(harness.Binary()))
	install := "echo yes | " + strings.ReplaceAll(blocks[0], "quay.io/ORG", release.Registry)
	return guide{variables: own, install: install, check: blocks[1], save: blocks[2], create: blocks[3]}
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
	harness.Long(t)
	t.Parallel()
	release := harness.Publish(t, newest)
	g := readGuide(t, release)

	t.Run("with install", func(t *testing.T) {
		t.Parallel()
		c, running := helmInstalled(t)
		h := handover{Cluster: c, running: running, before: certificates(t, c)}
		// Its key is public, so it must go.
		c.Patch(t, secrets, namespace, "allocator-client-ca", fmt.Sprintf("stringData: {ca.crt: %q}", upstreamFile(t, "certs/allocator/client-ca/ca.crt")))
		g.run(t, c, g.install)
		awaitNoClientCA(t, c, "ca.crt")
		h.expectTakenOver(t, g)
	})

	t.Run("with a Subscription", func(t *testing.T) {
		t.Parallel()
		c, running := helmInstalled(t)
		h := handover{Cluster: c, running: running, before: certificates(t, c)}

		c.StartOLM(t)
		c.Subscribe(t, release, "stable", newest)
		c.Approve(t, newest)
		h.createRefusedThenCorrect(t, g)
		h.expectTakenOver(t, g)
	})
}

// handover is a cluster with Helm's release, and what a takeover must keep.
type handover struct {
	*harness.Cluster
	running games
	before  map[string]string
}

func (h handover) expectKept(t *testing.T) {
	t.Helper()
	if diff := cmp.Diff(h.before, certificates(t, h.Cluster)); diff != "" {
		t.Errorf("certificates changed (-before +after):\n%s", diff)
	}
	expectTrust(t, h.Cluster)
	expectReplicas(t, h.Cluster, "agones-ping", 5)
	h.running.expectUntouched(t, h.Cluster)
}

func (h handover) createRefusedThenCorrect(t *testing.T, g guide) {
	// Only the API server refuses this label.
	const spoil = `sed -i 's/^  ping:$/&\n    nodeSelector: {not a label: x}/' values.yaml` + "\n"
	g.run(t, h.Cluster, g.save+spoil+g.create)
	h.AwaitFailure(t, harness.Name, "not a label")
	h.expectKept(t)

	h.PatchSpec(t, "{agones: {ping: {nodeSelector: null}}}")
}

func (h handover) expectTakenOver(t *testing.T, g guide) {
	c := h.Cluster
	c.AwaitDeployed(t, "agones "+newest, "delete hook off")
	g.run(t, c, g.check)
	adopted := observe(t, c)
	adopted.expect(t, c, change{})
	h.expectKept(t)

	remove(t, c)
	h.running.expectUntouched(t, c)
	if runs := len(c.DeleteHookRuns()); runs > 0 {
		t.Errorf("the delete hook ran %d times", runs)
	}
}
