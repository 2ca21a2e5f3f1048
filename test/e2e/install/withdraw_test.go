//go:build real

package install

import (
	"runtime"
	"testing"

	"github.com/agones-operator/agones-olm/test/harness"
)

// TestClustersLeaveWithdrawnBuilds has real OLM find each way forward.
func TestClustersLeaveWithdrawnBuilds(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	registry := harness.Registry(t) + "/withdrawn"
	c := harness.NewCluster(t)
	c.StartOLM(t)
	build := func(t *testing.T, args ...string) {
		run(t, c, 0, append(args, "--registry", registry, "--repo", harness.Shared("agones-charts"), "--platform", "linux/"+runtime.GOARCH)...)
	}
	withdraw := func(t *testing.T, version string) {
		run(t, c, 0, "withdraw", version, "--registry", registry, "--reason", "Faulty.")
	}
	installed := func(t *testing.T) string { return field(t, c, "clusterserviceversions", ".items[*].metadata.name") }

	build(t, "release", "--versions", "1.52.0 || 1.53.0")
	run(t, c, 0, "install", "--registry", registry, "--version", "1.52.0")

	step(t, "to the next minor", func(t *testing.T) {
		withdraw(t, "1.52.0")
		run(t, c, 0, "install", "--version", "1.53.0")
		expectEqual(t, "the CSV", installed(t), harness.Agones.CSVName("1.53.0"))
	})

	step(t, "to a rebuild of the withdrawn head", func(t *testing.T) {
		run(t, c, 0, "withdraw", "1.52.0", "--undo", "--registry", registry)
		withdraw(t, "1.53.0")
		build(t, "rebuild", "--versions", "1.53.0", "--reason", "Fixed.")
		run(t, c, 0, "install", "--version", "1.53.0")
		expectEqual(t, "the CSV", installed(t), harness.Agones.CSVName("1.53.0-1"))
	})
}
