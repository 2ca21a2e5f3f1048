//go:build real

package e2e

import (
	"path/filepath"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

func TestOperatorOnBaseImage(t *testing.T) {
	t.Parallel()
	const version, path, content = "1.2.0", "usr/local/bin/base-entrypoint", "This is no program.\n"

	// The base has an entrypoint that cannot run, in the folder of the operator's own.
	base, file := harness.Registry(t)+"/bases/minimal:1", filepath.Join(t.TempDir(), "file")
	fixture.WriteFile(t, file, content)
	harness.Check(t, harness.PushProgram(file, path, []string{"/" + path}, base))

	release := harness.PublishInTurn(t, harness.Request{
		Product: harness.Sample, Charts: fixture.Repository(t, fixture.Sample(t, version)), Versions: version,
		Config: "operator: {baseImage: '" + base + "'}\n",
	})
	bundle := release.Bundle(t, version)
	c := harness.NewClusterFor(t, harness.Sample)
	c.InstallBundle(t, bundle)
	c.CreateResource(t, bundle.Example(t, harness.Sample.Kind))
	c.AwaitReady(t, version)

	if got := fixture.ReadFile(t, c.Operator(t).Path(path)); got != content {
		t.Errorf("the base's file holds %q, want %q", got, content)
	}
}
