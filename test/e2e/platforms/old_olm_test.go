//go:build real && platforms

package platforms

import (
	"testing"

	"github.com/agones-operator/agones-olm/test/harness"
)

func TestOLM028RunsTheCatalogsOwnServer(t *testing.T) {
	first := harness.RealCharts("1.59.0 || 1.60.0")
	first.Config = "catalog: {rebuilds: [1.60.0-1]}"
	release := harness.PublishInTurn(t, first)
	c := harness.NewCluster(t)
	c.StartOLMFrom(t, harness.Platform(t, "olm-0.28.0"))

	run(t, c, 0, "install --version 1.59.0 --registry "+release.Registry, "via olm", "Rolled out agones 1.59.0")
	expectField(t, c, "catalogsources", ".items[*].spec.grpcPodConfig.extractContent", "")

	run(t, c, 0, "install --version 1.60.0-1", harness.Agones.CSVName("1.60.0-1"), "Rolled out agones 1.60.0")
}
