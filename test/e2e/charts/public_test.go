//go:build real

package charts

import (
	"cmp"
	"os"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/data"
	"github.com/agones-operator/agones-olm/test/harness"
)

const (
	chartsVariable     = "AGONES_OLM_E2E_CHARTS"
	repositoryVariable = "AGONES_OLM_E2E_CHARTS_REPO"

	allCharts = "cert-manager,external-secrets,keda,kueue,metrics-server,podinfo"
	// quickCharts has a conversion webhook, aggregated roles and an aggregated API.
	quickCharts = "kueue"
)

func TestPublicChart(t *testing.T) {
	t.Parallel()
	names := cmp.Or(os.Getenv(chartsVariable), quickCharts)
	if names == "all" {
		names = allCharts
	}
	repository := cmp.Or(os.Getenv(repositoryVariable), harness.Shared(data.OtherCharts))

	for name := range strings.SplitSeq(names, ",") {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := publish(t, name, repository)
			t.Run("passes operator-sdk and scorecard", p.passesOperatorSDK)

			c := p.install(t)
			t.Run("stays at one revision", func(t *testing.T) { staysAt(t, c, 1) })
			t.Run("has what helm template has", func(t *testing.T) { p.matchesHelm(t, c) })
			t.Run("is removed cleanly", func(t *testing.T) { removesCleanly(t, c) })
		})
	}
}
