//go:build real

package live

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

// studio is an Agones that was installed from bundle.yaml.
type studio struct {
	*site
	release harness.Release
	files   string
}

// TestMistakes does to a running Agones what people do by mistake. The games must not notice.
func TestMistakes(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	sdk := newSDKClient(t, s.site)
	game, players := "", requests{}
	if s.subject.podsRun() {
		game = s.subject.play(t, s.Cluster)
		players["game"] = func(context.Context) error { return ping(game) }
	}

	for round, mistake := range []struct {
		name string
		test func(*testing.T, studio)
	}{
		{"a value with a capital letter", testTypo},
		{"a namespace with games leaves the list", testDroppedNamespace},
		{"a listed namespace is deleted", testDeletedNamespace},
		{"Helm is run on the release", testHelmCommands},
		{"bundle.yaml is deleted", testDeletedBundle},
		{"an older or a much newer operator", testWrongOperator},
		{"the resource is deleted and made again", testNewResource},
		{"OLM upgrades by itself over two minors", testAutomaticUpgrade},
	} {
		step(t, mistake.name, func(t *testing.T) {
			withoutFailure(t, players, func() {
				mistake.test(t, s)
				s.setSpec(t, s.subject.values)
				s.settle(t)
			})
			sdk.expectToWork(t, s.site)
			s.expectGamesUntouched(t)
			if game != "" {
				s.expectAgonesToServe(t, game, fmt.Sprint("round-", round))
			}
		})
	}
}

func newStudio(t *testing.T) studio {
	subject := agonesSubject(t)
	subject.values = subject.values.With("agones.allocator.service.loadBalancerIP", allocatorAddress)
	s := studio{
		site:    &site{Cluster: subject.newCluster(t), subject: subject, version: oldestAgones},
		release: harness.Publish(t, ">=1.57.0 <="+newerAgones),
		files:   t.TempDir(),
	}
	s.applyBundle(t, oldestAgones)
	s.start(t)
	s.settle(t)
	return s
}

func (s studio) bundleYAML(version string) string { return filepath.Join(s.files, version+".yaml") }

func (s studio) applyBundle(t *testing.T, version string) {
	t.Helper()
	file := s.bundleYAML(version)
	harness.Output(t, s.Command(harness.Binary(), "export", "bundle-yaml", "--registry", s.release.Registry, "--version", version, "--output", file))
	s.Kubectl(t, "apply", "--server-side", "-f", file)
	s.Kubectl(t, "wait", "--for=condition=Established", "crd", "--all", "--timeout=4m")
	s.kubectl(t, "rollout", "status", "deployment/"+harness.Package)
}

// expectRefusal runs a command that must fail with some words.
func (s *site) expectRefusal(t *testing.T, words, program string, args ...string) {
	t.Helper()
	if err := s.Try(program, args...); err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("%s %s gives %v, want %q", program, strings.Join(args, " "), err, words)
	}
}

func testTypo(t *testing.T, s studio) {
	before := s.snapshot(t)
	s.setSpec(t, s.subject.values.With("gameServers.namespaces", []any{"elsewhere"}))
	s.AwaitCondition(t, "Stalled", "no value gameServers", "Did you mean gameservers?")

	s.setSpec(t, s.subject.values)
	s.expectRefusal(t, "Did you mean agones.allocator.service.loadBalancerSourceRanges?",
		harness.Binary(), "install", "--set", "agones.allocator.service.loadBalancerSourceRange={192.0.2.0/24}")
	before.expectSame(t, s.site)
}

func testDroppedNamespace(t *testing.T, s studio) {
	s.CreateNamespace(t, "empty")
	s.setSpec(t, s.subject.values.With("gameservers.namespaces", []any{"empty"}))
	s.AwaitCondition(t, "ObjectsKept", "the namespace default has", "ServiceAccount default/agones-sdk", "Secret default/allocator-client.default")
	s.settle(t)

	// A namespace with no games is left at once.
	s.setSpec(t, s.subject.values)
	s.AwaitNoCondition(t, "ObjectsKept")
	harness.Eventually(t, "the empty namespace to be left", func() error {
		return harness.Gone(s.Kube.CoreV1().ServiceAccounts("empty").Get(t.Context(), "agones-sdk", metav1.GetOptions{}))
	})
}

func testDeletedNamespace(t *testing.T, s studio) {
	values := s.subject.values.With("gameservers.namespaces", []any{gameNamespace, "empty"})
	s.setSpec(t, values)
	s.settle(t)
	s.Kubectl(t, "delete", "namespace", "empty", "--wait=false")
	s.AwaitCondition(t, "NamespaceMissing", "empty")

	s.setSpec(t, values.With("agones.ping.annotations", map[string]any{"goes": "on"}))
	s.awaitOutput(t, "on", "get", "deployment/agones-ping", "-o", "jsonpath={.spec.template.metadata.annotations.goes}")
	s.settle(t)

	s.setSpec(t, s.subject.values)
	s.AwaitNoCondition(t, "NamespaceMissing")
}

func testHelmCommands(t *testing.T, s studio) {
	before := s.snapshot(t)
	s.expectRefusal(t, "delete its Agones resource instead", "helm", "uninstall", harness.Name, "-n", harness.Namespace)
	s.expectRefusal(t, "Edit its Agones resource instead", "helm", "upgrade", harness.Name, harness.UpstreamChart(s.version),
		"-n", harness.Namespace, "--set", "agones.crds.install=false")

	s.AwaitReconciles(t, 1)
	before.expectSame(t, s.site)
}

func testDeletedBundle(t *testing.T, s studio) {
	before := s.snapshot(t)
	s.expectRefusal(t, "every object of this kind would go with it", "kubectl", "delete", "-f", s.bundleYAML(s.version))
	s.expectRefusal(t, "Delete the Agones resource in it first", "kubectl", "delete", "namespace", harness.Namespace)
	before.expectSame(t, s.site)

	s.applyBundle(t, s.version)
	s.DropLease(t)
	s.AwaitReconciles(t, 1)
	before.expectSame(t, s.site)
}

func testWrongOperator(t *testing.T, s studio) {
	before := s.snapshot(t)
	s.applyBundle(t, "1.57.0")
	s.AwaitFailure(t, harness.Name, "agones stays at 1.58.0", "Install the operator 1.58.0 or a later one")
	s.applyBundle(t, newerAgones)
	s.AwaitCondition(t, "Stalled", "agones stays at 1.58.0", "each minor after 1.58 in turn")

	// It still looks after what runs.
	s.kubectl(t, "delete", "service", s.subject.optionalService, "--wait=false")
	s.awaitOutput(t, "service/"+s.subject.optionalService, "get", "service", s.subject.optionalService, "-o", "name")
	s.awaitOutput(t, oldestAgones, "get", "agones", harness.Name, "-o", "jsonpath={.status.version}")

	s.applyBundle(t, s.version)
	s.settle(t)
	before.expectSame(t, s.site)
}

func testNewResource(t *testing.T, s studio) {
	s.DeleteResource(t, harness.Name)
	s.awaitOutput(t, "", "get", "validatingwebhookconfigurations,mutatingwebhookconfigurations", "-o", "name")
	s.expectRefusal(t, "every object of this kind would go with it", "kubectl", "delete", "crd", "fleets.agones.dev")
	harness.Eventually(t, "the namespace to be free", func() error {
		return s.Try("kubectl", "delete", "namespace", harness.Namespace, "--dry-run=server")
	})

	s.create(t, s.subject.values)
	s.settle(t)
	s.awaitOutput(t, "", "get", "serviceaccounts,rolebindings,clusterroles", "--all-namespaces", "-l", "agones-olm/kept-from", "-o", "name")
}

// slowPing keeps the next version from becoming ready.
const slowPing = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: slow-ping}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [replicasets]}]}
  validations: [{expression: "!object.spec.template.spec.containers[0].image.endsWith('ping:` + olderAgones + `')"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: slow-ping}
spec: {policyName: slow-ping, validationActions: [Deny]}
`

func testAutomaticUpgrade(t *testing.T, s studio) {
	obstacle := filepath.Join(s.files, "obstacle.yaml")
	fixture.WriteFile(t, obstacle, slowPing)
	s.Kubectl(t, "create", "-f", obstacle)

	s.StartOLM(t)
	harness.Output(t, s.Command(harness.Binary(), "install", "--via", "olm", "--registry", s.release.Registry, "--version", s.version))
	s.Patch(t, harness.Subscriptions, harness.Namespace, harness.Package, "spec: {installPlanApproval: Automatic}")
	s.ApprovePlan(t, olderAgones)

	s.awaitOutput(t, "OperatorConditionNotUpgradeable", "get", "csv", s.Product.CSVName(newerAgones), "-o", "jsonpath={.status.reason}")
	s.AwaitNotReady(t, "RollingOut", "agones-ping")

	s.Kubectl(t, "delete", "-f", obstacle)
	s.version = newerAgones
}
