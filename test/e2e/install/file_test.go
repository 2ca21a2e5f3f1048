//go:build real

package install

import (
	"path/filepath"
	"testing"

	"github.com/agones-operator/agones-olm/test/harness"
)

func TestAnExportedFileFollowsAnInstall(t *testing.T) {
	t.Parallel()
	registry := published(t).Registry
	c := harness.NewCluster(t)
	apply := func(version string, flags ...string) {
		file := filepath.Join(t.TempDir(), "bundle.yaml")
		run(t, c, 0, "export", "bundle-yaml", "--registry", registry, "--version", version, "--output", file)
		c.Kubectl(t, append([]string{"apply", "--server-side", "-f", file}, flags...)...)
	}

	// Earlier releases of the tool applied everything under this name.
	apply("1.58.0", "--field-manager=agones-olm")
	run(t, c, 0, "install", "--registry", registry, "--version", "1.58.0")
	apply("1.59.0")
	c.AwaitDeployed(t, "agones 1.59.0")
}
