//go:build real

package live

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/install"
	"github.com/agones-operator/agones-olm/test/harness"
)

// TestDayTwo takes over upstream's one file, and then does what a studio does to a release that runs.
func TestDayTwo(t *testing.T) {
	onEachSubject(t, func(t *testing.T, s subject) {
		request := s.request()
		request.Config = "operator: {rollBackEdits: true}"
		registry := harness.PublishInTurn(t, request).Registry
		here, clients, game := applied(t, s, s.Name+"-manual", func(here *site) string { return here.installYAML(t) })

		// Kubernetes sends requests to a crashing pod that has no readiness probe, and the sample's serves its webhook.
		despiteCrashes := maps.Clone(clients)
		if s.paths.crashes == s.server {
			delete(despiteCrashes, "admission")
		}

		steps := []struct {
			name    string
			clients requests
			test    func(*testing.T, *site)
		}{
			{"a takeover", clients, func(t *testing.T, s *site) { testTakeoverOfOneFile(t, s, registry) }},
			{"an edit whose pods do not start", clients, testEditTakenBack},
			{"an edit whose pods are ready for a moment", despiteCrashes, testCrashLoopTakenBack},
			{"a rollback of an edit", clients, testRollbackOfEdit},
			{"a dry run", clients, testDryRun},
			{"a suspension", clients, testSuspension},
			{"values from a Secret", clients, testValuesFrom},
			{"patches", clients, testPatches},
		}
		if !s.podsRun() {
			steps = steps[:1]
		}
		for round, each := range steps {
			step(t, each.name, func(t *testing.T) {
				withoutFailure(t, each.clients, func() {
					each.test(t, here)
					here.setSpec(t, here.subject.values)
					here.settle(t)
				})
				if s.isAgones() && s.podsRun() {
					here.expectAgonesToServe(t, game, fmt.Sprint("round-", round))
				}
			})
		}
		here.expectNothingForbidden(t)
	})
}

func testTakeoverOfOneFile(t *testing.T, s *site, registry string) {
	published := s.ca(t)
	args := []string{"install", "--config", s.subject.Name, "--registry", registry}
	if s.subject.isAgones() {
		// installYAML changes only the variable, and the role beside it still speaks for the default.
		args = append(args, "--set", "agones.cloudProduct=generic")
	}
	s.expectRefusal(t, "To adopt it, give --take-over", harness.Binary(), args...)
	s.expectRefusal(t, "not confirmed, so nothing was changed", harness.Binary(), append(args, "--take-over")...)
	s.awaitOutput(t, "", "get", "deployment", s.subject.server, "-o", `jsonpath={.metadata.annotations.meta\.helm\.sh/release-name}`)

	t.Log(lastLines(s.tool(t, append(args, "--take-over", "--yes")...), 25))
	s.settle(t)
	if s.ca(t).Equal(published) {
		t.Error("the published CA is still trusted")
	}
	if s.subject.isAgones() {
		s.subject.values = s.subject.values.With("agones.allocator.service.loadBalancerIP", allocatorAddress)
	}
}

func lastLines(text string, count int) string {
	lines := strings.Split(text, "\n")
	return strings.Join(lines[max(0, len(lines)-count):], "\n")
}

func testEditTakenBack(t *testing.T, s *site) {
	paths := s.subject.paths
	template := []string{"get", "deployment", paths.crashes, "-o", "jsonpath={.spec.template}"}
	before := s.kubectl(t, template...)

	impatient := map[string]any{"target": map[string]any{"kind": "Deployment", "name": paths.crashes}, "patch": "spec: {progressDeadlineSeconds: 8}"}
	s.setSpec(t, s.subject.values.With(paths.crashing, paths.crashingValue).With("operator.patches", []any{impatient}))
	s.AwaitCondition(t, "Stalled", "the edit was taken back", "because of the pod "+paths.crashes)
	s.awaitOutput(t, before, template...)
	s.kubectl(t, "rollout", "status", "deployment/"+paths.crashes)

	// It is not tried again, also by the next operator.
	generation := []string{"get", "deployment", paths.crashes, "-o", "jsonpath={.metadata.generation}"}
	settled := s.kubectl(t, generation...)
	s.RestartOperator(t)
	s.AwaitReconciles(t, 2)
	s.awaitOutput(t, settled, generation...)
	s.expectRefusal(t, "it has been rolled back", harness.Binary(), "install", "--config", s.subject.Name)
}

// testCrashLoopTakenBack has pods with no readiness probe, whose rollout never meets its deadline.
func testCrashLoopTakenBack(t *testing.T, s *site) {
	name := s.subject.paths.crashes
	const container = "/spec/template/spec/containers/0"
	crashing := map[string]any{"target": map[string]any{"kind": "Deployment", "name": name},
		"patch": "[{op: add, path: " + container + "/args, value: [--nonsense]}, {op: add, path: " + container + "/readinessProbe, value: null}]"}

	s.setSpec(t, s.subject.values.With("operator.patches", []any{crashing}))
	s.AwaitCondition(t, "Stalled", "the edit was taken back", "because of the pod "+name, "exits with status")
	s.kubectl(t, "rollout", "status", "deployment/"+name)
}

// testRollbackOfEdit has an edit that becomes ready, and that also rotates the certificates. Those must not go back.
func testRollbackOfEdit(t *testing.T, s *site) {
	s.setSpec(t, s.subject.values.With(s.subject.paths.annotations, map[string]any{"regret": "yes"}).With("operator.rotateCertificates", "now"))
	s.settle(t)
	rotated := s.ca(t)

	if printed := s.tool(t, "rollback"); !strings.Contains(printed, "Rolled back to "+s.subject.Name+" "+s.version) {
		t.Errorf("it prints %s", printed)
	}
	if s.server(t).Spec.Template.Annotations["regret"] != "" || !s.ca(t).Equal(rotated) {
		t.Error("the edit is still there, or the old CA is back")
	}
}

func testDryRun(t *testing.T, s *site) {
	paths, resource := s.subject.paths, []string{"get", s.Product.Resources.Resource, "-o", "jsonpath={.items[*].metadata.generation}"}
	before, generation := s.snapshot(t), s.kubectl(t, resource...)
	printed := s.tool(t, "install", "--dry-run", "-o", "json", "--set", paths.annotations+".look=first,operator.rotateCertificates=later")

	var preview install.Preview
	harness.Check(t, json.Unmarshal([]byte(printed), &preview))
	hop, server := preview.Hops[0], "Deployment "+s.Product.Namespace+"/"+s.subject.server
	if !slices.Contains(hop.Restarts, server) || !slices.Contains(hop.Certificates, "ValidatingWebhookConfiguration "+s.subject.webhook) {
		t.Errorf("it restarts %v, and touches %v", hop.Restarts, hop.Certificates)
	}
	// Each key in PEM begins so in base64.
	if !strings.Contains(printed, "look: first") || !strings.Contains(printed, "(hidden, and changed)") || strings.Contains(printed, "LS0tLS1CRUdJTiBSU0EgUFJJVkFURSBLRVk") {
		t.Errorf("the diff is wrong:\n%s", printed)
	}

	s.expectRefusal(t, "Did you mean", harness.Binary(), "install", "--config", s.subject.Name, "--dry-run", "--set", strings.TrimSuffix(paths.replicas, "s")+"=1")
	s.expectRefusal(t, "greater than or equal to 0", harness.Binary(), "install", "--config", s.subject.Name, "--dry-run",
		"--set", "operator.patches[0].target.kind=Deployment,operator.patches[0].patch=spec: {minReadySeconds: -1}")
	before.expectSame(t, s)
	s.awaitOutput(t, generation, resource...)
}

func testSuspension(t *testing.T, s *site) {
	replicas := []string{"get", "deployment", s.subject.server, "-o", "jsonpath={.spec.replicas}"}
	usual := s.kubectl(t, replicas...)
	s.tool(t, "install", "--set", "operator.suspend=true")
	from := len(s.OperatorWrites(t))

	s.kubectl(t, "patch", "deployment", s.subject.server, "--field-manager=on-call", "-p", `{"spec": {"replicas": 3}}`)
	s.AwaitCondition(t, "Suspended", s.subject.server+": on-call set .spec.replicas")
	s.PatchSpec(t, asJSON(t, s.subject.values.With(s.subject.paths.annotations, map[string]any{"waits": "yes"})))
	s.AwaitCondition(t, "Suspended", "has not been applied")
	if printed := s.tool(t, "install"); !strings.Contains(printed, "on-call set .spec.replicas") {
		t.Errorf("install does not show the drift:\n%s", printed)
	}
	for _, write := range s.OperatorWrites(t)[from:] {
		if write.Resource != s.Product.Resources {
			t.Errorf("the suspended operator wrote to %s", write.Ref)
		}
	}

	s.setSpec(t, s.subject.values)
	s.awaitOutput(t, usual, replicas...)
	harness.Eventually(t, "the event", func() error {
		if events := s.kubectl(t, "get", "events", "--field-selector", "reason=DriftRepaired"); !strings.Contains(events, "on-call set .spec.replicas") {
			return fmt.Errorf("the events are:\n%s", events)
		}
		return nil
	})
}

func testValuesFrom(t *testing.T, s *site) {
	path := s.subject.paths.annotations + ".token"
	token := []string{"get", "deployment", s.subject.server, "-o", "jsonpath={.spec.template.metadata.annotations.token}"}
	references := []any{
		map[string]any{"kind": "ConfigMap", "name": "absent", "optional": true},
		map[string]any{"kind": "Secret", "name": "values", "valuesKey": "token", "targetPath": path},
	}
	s.setSpec(t, s.subject.values.With("operator.valuesFrom", references))
	s.AwaitFailure(t, s.Product.Name, "there is no Secret values with the key token")

	s.kubectl(t, "create", "secret", "generic", "values", "--from-literal=token=hunter2-first")
	s.awaitOutput(t, "hunter2-first", token...)
	s.kubectl(t, "patch", "secret", "values", "-p", `{"stringData": {"token": "hunter2 second"}}`)
	s.awaitOutput(t, "hunter2 second", token...)

	shown := s.tool(t, "install", "--dry-run", "--set", "operator.valuesFrom=null")
	// The API server quotes a label that it refuses.
	asLabel := map[string]any{"target": map[string]any{"name": s.subject.server, "kind": "Deployment"},
		"patch": "[{op: copy, from: /spec/template/metadata/annotations/token, path: /spec/template/metadata/labels/token}]"}
	s.setSpec(t, s.subject.values.With("operator.valuesFrom", references).With("operator.patches", []any{asLabel}))
	s.AwaitFailure(t, s.Product.Name, `Invalid value: "(hidden)"`)

	shown += s.OperatorLog() + s.kubectl(t, "get", s.Product.Resources.Resource+",events", "-o", "yaml")
	if strings.Contains(shown, "hunter2") || !strings.Contains(shown, "token: (hidden)") {
		t.Errorf("the value shows, or the diff lacks its place:\n%s", shown)
	}
}

func testPatches(t *testing.T, s *site) {
	patchOf := func(name string) []any {
		return []any{map[string]any{"patch": fmt.Sprintf("{kind: Deployment, metadata: {name: %s}, spec: {revisionHistoryLimit: 3}}", name)}}
	}
	limit := []string{"get", "deployment", s.subject.server, "-o", "jsonpath={.spec.revisionHistoryLimit}"}
	s.setSpec(t, s.subject.values.With("operator.patches", patchOf(s.subject.server)))
	s.awaitOutput(t, "3", limit...)

	s.setSpec(t, s.subject.values.With("operator.patches", patchOf("nobody")))
	s.AwaitFailure(t, s.Product.Name, "spec.operator.patches[0]", "nothing that matches", "nobody")
	s.setSpec(t, s.subject.values)
	s.awaitOutput(t, "10", limit...)
}
