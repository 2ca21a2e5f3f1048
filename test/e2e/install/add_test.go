//go:build real

package install

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/test/harness"
)

// TestOLMInstallsAndUpgradesAnAddedPackage takes a public bundle, and copies of it under later versions.
func TestOLMInstallsAndUpgradesAnAddedPackage(t *testing.T) {
	t.Parallel()
	const first = "6.0.0"
	c := harness.NewCluster(t)
	c.Product = harness.Product{Package: "cockroachdb", Namespace: "databases"}
	c.StartOLM(t)
	published := harness.Release{Product: c.Product, Registry: harness.Registry(t) + "/added"}
	onCatalog := func(args ...string) { run(t, c, 0, append(args, "--catalog", published.CatalogImage())...) }

	public, err := fileset.ReadDir(harness.Shared("public-bundles", "cockroachdb-"+first))
	harness.Check(t, err)
	add := func(version, channel string) {
		files, dir := fileset.Set{}, filepath.Join(t.TempDir(), "bundle")
		for name, data := range public {
			files[name] = []byte(strings.NewReplacer("cockroachdb.v"+first, "cockroachdb.v"+version, "version: "+first, "version: "+version).Replace(string(data)))
		}
		harness.Check(t, files.WriteDir(dir))
		onCatalog("add", dir, "--channel", channel, "--catalog-base", "scratch")
	}

	add(first, "stable")
	add("6.1.0", "stable")
	add("6.2.0", "candidate")
	onCatalog("promote", "cockroachdb.v6.2.0", "--to", "stable")

	c.Subscribe(t, published, "stable", first)
	for _, version := range []string{first, "6.1.0", "6.2.0"} {
		c.Approve(t, version)
	}
}
