//go:build real

package live

import (
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agones-operator/agones-olm/test/arcade"
	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

const upgradeHook = `apiVersion: batch/v1
kind: Job
metadata:
  name: announce
  annotations:
    helm.sh/hook: post-upgrade
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - {name: job, image: "registry.example.com/tools/announce:1"}
`

// newAtEachUpgrade has the two ways in which a chart asks for that.
const newAtEachUpgrade = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: kiosk
spec:
  selector:
    matchLabels: {app: kiosk}
  template:
    metadata:
      labels: {app: kiosk}
      annotations: {rollme: {{ randAlphaNum 5 | quote }} }
    spec:
      containers:
        - {name: kiosk, image: "registry.example.com/arcade/kiosk:1"}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: restock-{{ randAlphaNum 5 | lower }}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - {name: job, image: "registry.example.com/arcade/tools:3"}
`

// TestMoveWithGeneratedValues moves a chart with passwords, certificates, hooks, a random annotation and a random name.
// Its pods also carry checksums of its Secrets, and of .Release.IsInstall and .Release.Revision.
func TestMoveWithGeneratedValues(t *testing.T) {
	t.Parallel()
	chart := arcade.Chart(t).With("templates/announce.yaml", upgradeHook).With("templates/kiosk.yaml", newAtEachUpgrade)
	release, _, err := harness.Scaffold(t, harness.TemplateEngineRelease.Tool(), chart.Name, fixture.Repository(t, chart))
	harness.Check(t, err)
	_, err = release.Run(harness.Binary(), "--config", chart.Name, "rebuild", "--versions", arcade.Version,
		"--reason", "A new operator.", "--registry", release.Registry, "--platform", "linux/"+runtime.GOARCH)
	harness.Check(t, err)

	for name, edits := range map[string][]string{"as installed": nil, "after two edits": {"{greeting: one}", "{greeting: two}"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			here := &site{Cluster: harness.NewClusterFor(t, release.Product)}
			bundle := release.Bundle(t, arcade.Version)
			here.InstallBundle(t, bundle)
			here.CreateResource(t, bundle.Example(t, release.Product.Kind))
			here.AwaitReady(t, arcade.Version)
			for _, edit := range edits {
				here.PatchSpec(t, edit)
				here.AwaitReady(t, arcade.Version)
			}

			here.moveToRebuild(t, release, arcade.Version)
			testChangesToArcade(t, here)
		})
	}
}

func testChangesToArcade(t *testing.T, s *site) {
	step(t, "an edit runs the hooks, and makes anew only the annotation and the name", func(t *testing.T) {
		rollme := func() string {
			return s.kubectl(t, "get", "deployment/kiosk", "-o", "jsonpath={.spec.template.metadata.annotations.rollme}")
		}
		before := rollme()
		s.expectChange(t, arcade.Version, "{greeting: moved}", change{Jobs: []string{"arcade-migrate", "restock", "announce"}})
		if rollme() == before {
			t.Error("the pods with a random annotation did not roll")
		}
	})

	step(t, "a rotation reissues the certificates, and keeps the passwords", func(t *testing.T) {
		s.expectChange(t, arcade.Version, "{operator: {rotateCertificates: first}}", change{
			Jobs:    []string{"arcade-migrate", "restock", "announce"},
			Secrets: []string{"arcade-keys ca.crt", "arcade-keys tls.crt", "arcade-keys tls.key"},
		})
	})
}

// TestMoveWithHooksFromStockRuntime has certificates and hooks. That release refused a chart with any other generated value.
func TestMoveWithHooksFromStockRuntime(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	const version = "1.2.0"
	const hooks = "adapt: {hooks: [{template: hooks/cleanup.yaml, event: pre-delete}, {template: announce.yaml, event: post-upgrade}]}\n"
	product := harness.Sample
	product.JobsSucceed = true

	chart := fixture.Sample(t, version).With("templates/announce.yaml", upgradeHook)
	first := harness.Request{Product: product, Charts: fixture.Repository(t, chart), Versions: version, Config: hooks}
	rebuild := first
	rebuild.Config += "catalog: {rebuilds: [" + version + "-1]}\n"
	release := harness.PublishInTurn(t, harness.StockRuntimeRelease.Runs(t, first), rebuild)

	here := &site{Cluster: harness.NewClusterFor(t, product)}
	here.InstallBundle(t, release.Bundle(t, version))
	here.CreateResource(t, product.NewResource(t, "{crds: {cleanupOnDelete: true}}"))
	here.AwaitDeployed(t, "delete hook armed")
	here.kubectl(t, "rollout", "status", "deployments", "-l", chartLabel)

	here.moveToRebuild(t, release, version)
	here.expectChange(t, version, "{replicas: 3}", change{Jobs: []string{"announce"}})
	here.expectChange(t, version, "{operator: {rotateCertificates: first}}", change{
		Jobs:    []string{"announce"},
		Secrets: []string{"lobby-tls ca.crt", "lobby-tls tls.crt", "lobby-tls tls.key"},
	})
}

func (s *site) moveToRebuild(t *testing.T, release harness.Release, version string) {
	t.Helper()
	step(t, "the move changes nothing", func(t *testing.T) {
		s.expectQuietMove(t, func() {
			s.InstallBundle(t, release.Bundle(t, version+"-1"))
			s.AwaitReady(t, version)
		})
		s.AwaitDeployed(t, "delete hook armed")
		s.expectNothingForbidden(t)
	})
}

// change is what an edit does.
type change struct {
	// Jobs are those that it creates, in order and with no random suffix.
	Jobs []string
	// Secrets has the name and key of each value that it changes in the chart's Secrets.
	Secrets []string
}

func (s *site) expectChange(t *testing.T, version, patch string, want change) {
	t.Helper()
	before, writes := s.snapshot(t), len(s.OperatorWrites(t))
	s.PatchSpec(t, patch)
	s.AwaitReady(t, version)
	s.AwaitReconciles(t, 2)

	var got change
	for _, write := range s.OperatorWrites(t)[writes:] {
		if write.Created && write.Resource.Resource == "jobs" {
			if strings.HasPrefix(write.Name, "restock-") {
				write.Name = "restock"
			}
			got.Jobs = append(got.Jobs, write.Name)
		}
	}

	after := s.snapshot(t)
	for _, key := range slices.Sorted(maps.Keys(before)) {
		name, isSecret := strings.CutPrefix(key, "secret ")
		if isSecret && !s.isInKeptSecret(key) && before[key] != after[key] {
			got.Secrets = append(got.Secrets, name)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", patch, diff)
	}
}
