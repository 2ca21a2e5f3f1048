//go:build real

package trial

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

const (
	smokeConfig = `formatVersion: 1
extends: sample
profiles: []
test:
  smoke:
    - create: {apiVersion: games.example.com/v1, kind: Lobby, metadata: {name: smoke}, spec: {players: 4}}
      until: {metadata: {generation: 1}}
      stays: {spec: {players: 4}}
`
	// The fake kubelet fails a Job with this argument.
	failingHook = `apiVersion: batch/v1
kind: Job
metadata: {name: migrate, annotations: {helm.sh/hook: pre-upgrade}}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers: [{name: migrate, image: registry.example.com/tools/kubectl:1.34, args: [fail]}]
`
)

func TestThroughOLM(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	product := harness.Sample
	product.JobsSucceed = true
	c := harness.NewClusterFor(t, product)
	c.StartOLM(t)
	state := func() string { return c.Kubectl(t, "get", "crds,namespaces,validatingadmissionpolicies", "-o", "name") }
	clean := state()

	p := newProject(t)
	fixture.WriteFile(t, filepath.Join(p.dir, "config", "sample.yaml"), smokeConfig)
	p.release(t, 0, []fixture.Chart{fixture.Sample(t, "1.0.0"), fixture.Sample(t, "1.1.0"), fixture.Sample(t, "1.2.0").With("templates/fault.yaml", failingHook)})
	test := func(t *testing.T, status int, args ...string) release.Testing {
		return report[release.Testing](t, p, status, append([]string{"test", "--kubeconfig", c.Kubeconfig}, args...)...)
	}

	t.Run("a chart", func(t *testing.T) {
		tested := test(t, 0, "--registry", p.registry, "--versions", "1.1.0")
		expectEqual(t, "the tests", outcomes(tested.Tests), "1.0.0 to 1.1.0 passed\n1.1.0 passed")
		expectWords(t, strings.Join(tested.Tests[0].Steps, "\n"), "run the smoke test\nupgrade", "keep what the smoke test made")
		expectEqual(t, "the cluster", state(), clean)
	})

	t.Run("anyone's bundles", func(t *testing.T) {
		older := fixture.Bundle{Version: "1.0.0"}.Push(t, p.registry+"/older:v1")
		tested := test(t, 0, "--registry", p.registry, older, fixture.Bundle{Version: "1.1.0", Replaces: "1.0.0"}.Folder(t))
		expectEqual(t, "the tests", outcomes(tested.Tests), "1.0.0 to 1.1.0 passed\n1.1.0 passed")
		expectEqual(t, "the cluster", state(), clean)
	})

	t.Run("a hook whose pod fails", func(t *testing.T) {
		tested := test(t, 1, "--registry", p.registry)
		expectEqual(t, "the tests", outcomes(tested.Tests), "1.1.0 to 1.2.0 failed\n1.2.0 skipped")
		expectWords(t, tested.Error, `the step "upgrade"`, "Job sample-system/migrate", "backoff limit")
	})

	t.Run("a cluster in use", func(t *testing.T) {
		used := state()
		tested := test(t, 1, "--catalog", p.registry+"/sample-operator-catalog", "--package", "sample-operator")
		expectWords(t, tested.Error, "already has the Subscription sample-system/sample-operator")
		expectEqual(t, "the cluster", state(), used)
	})
}
