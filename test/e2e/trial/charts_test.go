//go:build real

package trial

import (
	"os"
	"testing"

	"github.com/agones-operator/agones-olm/test/data"
	"github.com/agones-operator/agones-olm/test/harness"
)

// TestPublicCharts needs no change to what "init --chart" writes. AGONES_OLM_E2E_CHARTS=all takes all six.
func TestPublicCharts(t *testing.T) {
	t.Parallel()
	// It has an aggregated API, another operator's kinds, and a guessed profile that no cluster takes.
	charts := []string{"metrics-server"}
	if os.Getenv("AGONES_OLM_E2E_CHARTS") == "all" {
		charts = append(charts, "cert-manager", "external-secrets", "keda", "kueue", "podinfo")
	}

	for _, chart := range charts {
		t.Run(chart, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.run(t, 0, "--config", chart, "init", "--chart", chart, "--repo", harness.Shared(data.OtherCharts))
			printed, _ := p.run(t, 0, "--config", chart, "release", "--test")
			expectWords(t, printed, "Tested:    1 build", "Built: ")
		})
	}
}
