//go:build real

package live

import (
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/harness"
)

// TestSmokeTestOfAgones has "agones-olm test" allocate a game server, and keep it through an upgrade and a restart.
func TestSmokeTestOfAgones(t *testing.T) {
	mirrors := agonesMirrors(t)
	if mirrors == nil {
		t.Skipf("set %s to run Agones's pods", imagesVar)
	}
	t.Parallel()
	request := harness.RealCharts(">=" + olderAgones)
	// Otherwise Agones asks a cloud's metadata server where it runs.
	request.Config = "adapt: {defaults: {agones: {cloudProduct: generic}}}\n" +
		"waivers: [{rule: profiles-complete, reason: No pod may detect its cloud.}]\n"
	release := harness.PublishInTurn(t, request)

	c := harness.NewCluster(t)
	for prefix, namespace := range mirrors {
		c.Mirror(prefix, namespace)
	}
	c.StartOLM(t)

	printed, err := release.Run(harness.Binary(), "test", "--kubeconfig", c.Kubeconfig, "--registry", release.Registry, "--timeout", "3m", "-o", "json")
	harness.Check(t, err)
	t.Log(printed)
	if passes := strings.Count(printed, `"keep what the smoke test made"`); passes != 2 {
		t.Errorf("the smoke test passed %d times, want in the upgrade and in the build", passes)
	}
}
