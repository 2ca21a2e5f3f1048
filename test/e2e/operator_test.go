//go:build real

package e2e

import (
	"net/http"
	"testing"

	"github.com/agones-operator/agones-olm/test/harness"
)

// TestRunningOperator holds the checks that need only some installed Agones, and so can share a cluster.
func TestRunningOperator(t *testing.T) {
	t.Parallel()
	c, bundle := withOperator(t, newest)
	c.CreateResource(t, bundle.Example(t, "Agones"))
	c.AwaitDeployed(t)

	t.Run("schema", func(t *testing.T) { testSchema(t, c) })
	t.Run("metrics", func(t *testing.T) { testMetrics(t, c, bundle) })
}

func testMetrics(t *testing.T, c *harness.Cluster, bundle *harness.Bundle) {
	c.Kubectl(t, "create", "serviceaccount", "prometheus")
	c.Kubectl(t, "create", "clusterrolebinding", "prometheus",
		"--serviceaccount=default:prometheus", "--clusterrole="+bundle.ClusterRoles[0].Name)

	tokenOf := func(account string) string {
		token, err := c.Token(t.Context(), "default", account)
		harness.Check(t, err)
		return token
	}

	for who, caller := range map[string]struct {
		token string
		want  int
	}{
		"nobody":          {"", http.StatusUnauthorized},
		"a forger":        {"forged", http.StatusUnauthorized},
		"another account": {tokenOf("default"), http.StatusForbidden},
		"Prometheus":      {tokenOf("prometheus"), http.StatusOK},
	} {
		if status, _ := c.Operator(t).Scrape(t, caller.token); status != caller.want {
			t.Errorf("%s gets %d, want %d", who, status, caller.want)
		}
	}

	// The alert AgonesReconcileFailing reads this one.
	if failures := c.Metric(t, "controller_runtime_reconcile_errors_total"); failures != 0 {
		t.Errorf("the install took %v failures", failures)
	}
}
