//go:build real

package parity

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/test/harness"
)

// cases are named after their charts' folders in testdata.
var cases = map[string]test{
	// Generated values.
	"rollme":            lifeCycle("rollme", "{greeting: hi}", scenario{volatile: []string{"rollme"}}),
	"random-job":        lifeCycle("random-job", `{tag: "2"}`, scenario{}),
	"tpl-random":        testGeneratorInTpl,
	"helper-no-context": lifeCycle("helper-no-context", "{unused: 1}", scenario{}),
	// Once the Secret exists the chart renders it no more, which the operator notices without an upgrade.
	"create-if-absent": lifeCycle("create-if-absent", "{unused: 1}", scenario{ownRevisions: true}),

	// The chart's files and text.
	"crds-extra":    lifeCycle("crds-extra", "{unused: 1}", scenario{}),
	"files-crds":    lifeCycle("files-crds", "{unused: 1}", scenario{}),
	"image-word":    testTextThatLooksLikeAnImage,
	"hidden-images": testImagesOutsideContainers,

	// Jobs and hooks.
	"ttl-job":    lifeCycle("ttl-job", `{tag: "2"}`, scenario{}),
	"hook-data":  lifeCycle("hook-data", "{unused: 1}", scenario{}),
	"hook-once":  lifeCycle("hook-once", "{x: 2}", scenario{}),
	"hook-order": lifeCycle("hook-order", "{note: two}", scenario{}),
	"stateful":   testHookThatIsSlowToGo,

	// Lists.
	"env-repeated":           repeatedVariable("env-repeated", "LOG_LEVEL", "info", "debug"),
	"env-repeated-loop":      repeatedVariable("env-repeated-loop", "DOCK", "1", "2"),
	"port-two-protocols":     testPortWithTwoProtocols,
	"pull-secret-added":      addedEntry("pull-secret-added", "serviceaccounts/courier", "/imagePullSecrets", "{name: courier-dockercfg-x7k2p}"),
	"webhook-selector-added": addedEntry("webhook-selector-added", "validatingwebhookconfigurations/usher", "/webhooks/0/namespaceSelector/matchExpressions", "{key: kubernetes.azure.com/managedby, operator: NotIn, values: [aks]}"),

	// Upgrades to another version.
	"kind-dropped":      testDroppedKind,
	"immutable-claim":   immutableField("immutable-claim", "StatefulSet", "pantry", "volumeClaimTemplates"),
	"immutable-roleref": immutableField("immutable-roleref", "RoleBinding", "porter", "roleRef"),

	"long-name": testLongName,
}

// lifeCycle installs a chart, edits its values and removes it, with a restart of the operator after each change.
func lifeCycle(folder, edit string, s scenario) test {
	return func(t *testing.T, shared *harness.Cluster) {
		s.charts = chartsOf(t, folder)
		s.script = func(t *testing.T, r *run) {
			r.apply(t, "{}")
			r.restart(t)
			r.apply(t, edit)
			r.restart(t)
			r.remove(t)
		}
		s.compare(t, shared)
	}
}

func testGeneratorInTpl(t *testing.T, shared *harness.Cluster) {
	const annotations = "podAnnotations: {token: '{{ randAlphaNum 8 }}'}"
	scenario{charts: chartsOf(t, "tpl-random"), volatile: []string{"token"}, script: func(t *testing.T, r *run) {
		r.apply(t, "{"+annotations+"}")
		r.restart(t)
		r.apply(t, "{unused: 1, "+annotations+"}")
		r.restart(t)
		r.remove(t)
	}}.compare(t, shared)
}

// operandsOf returns the relatedImages other than the operator's own.
func operandsOf(t *testing.T, release harness.Release) []string {
	var operands []string
	for _, related := range release.Bundle(t, "1.0.0").CSV.Spec.RelatedImages {
		if !strings.HasPrefix(related.Image, release.Registry) {
			operands = append(operands, related.Image)
		}
	}
	return operands
}

func installAndRemove(t *testing.T, r *run) {
	r.apply(t, "{}")
	r.remove(t)
}

func testTextThatLooksLikeAnImage(t *testing.T, shared *harness.Cluster) {
	release, _ := scenario{charts: chartsOf(t, "image-word"), script: installAndRemove}.compare(t, shared)
	if got, want := operandsOf(t, release), []string{"registry.example.com/app:1.0.0"}; !slices.Equal(got, want) {
		t.Errorf("the operands are %q, want %q", got, want)
	}
}

func testImagesOutsideContainers(t *testing.T, shared *harness.Cluster) {
	release, printed := scenario{charts: chartsOf(t, "hidden-images"), script: installAndRemove}.compare(t, shared)

	operands := operandsOf(t, release)
	for _, name := range []string{"app:1.0.0", "worker:1.0", "worker:2.0", "agent:2"} {
		image := "registry.example.com/" + name
		if !slices.Contains(operands, image) && !strings.Contains(printed, image) {
			t.Errorf("%s is neither among the relatedImages nor named by init", image)
		}
	}
}

func testUpgradeHook(t *testing.T, shared *harness.Cluster) {
	scenario{charts: chartsOf(t, "upgrade-hook"), volatile: []string{"namespaces"}, ownRevisions: true, script: func(t *testing.T, r *run) {
		r.apply(t, "{}")
		r.step(t, "a new namespace", func() {
			r.CreateNamespace(t, fmt.Sprint("newcomer-", r.isOperator()))
			if r.isOperator() {
				r.Nudge(t)
				count := len(strings.Fields(r.Kubectl(t, "get", "namespaces", "--output", "name")))
				r.awaitField(t, "configmaps/upgrade-hook-facts", ".data.namespaces", fmt.Sprint(count))
			}
		})
		r.restart(t)
		r.apply(t, `{tag: "2"}`)
		r.remove(t)
	}}.compare(t, shared)
}

func testHookThatIsSlowToGo(t *testing.T, shared *harness.Cluster) {
	const hook, edit = "configmaps/db-migration", "{note: two}"
	setFinalizers := func(t *testing.T, r *run, list string) {
		r.kubectl(t, "patch", hook, "--type=merge", "--patch", "metadata: {finalizers: "+list+"}")
	}

	// Helm stores the upgrade that fails as a revision of its own.
	scenario{charts: chartsOf(t, "stateful"), ownRevisions: true, script: func(t *testing.T, r *run) {
		r.apply(t, "{}")
		setFinalizers(t, r, "[example.com/hold]")

		before := r.countWrites(t, hook)
		switch installer := r.installer.(type) {
		case *helm:
			upgrade := installer.upgradeCommand(r.version, edit)
			upgrade.Args = append(upgrade.Args, "--wait", "--timeout=2s")
			if upgrade.Run() == nil {
				t.Fatal("Helm did not wait for the hook")
			}
		case *operator:
			installer.setSpec(t, edit)
			r.AwaitNotReady(t, "WaitingForHook", "db-migration")
			r.Patch(t, r.Product.Resources, r.Product.Namespace, r.Product.Name, "metadata: {annotations: {agones-olm/hook-timeout: 3s}}")
			r.AwaitFailure(t, r.Product.Name, "db-migration", "3s")
		}
		if requests := r.countWrites(t, hook) - before; requests > 10 {
			t.Errorf("it took %d requests to wait for the hook", requests)
		}
		r.expectField(t, "statefulsets/db", ".spec.template.spec.containers[0].args[0]", "one")

		setFinalizers(t, r, "null")
		if r.isOperator() {
			r.Nudge(t)
		}
		r.apply(t, edit)
		r.remove(t)
	}}.compare(t, shared)
}

// expectLeftAlone watches an object for a while, since nothing says that a fight over it will never start.
func (r *run) expectLeftAlone(t *testing.T, object string, writes int) {
	t.Helper()
	if !r.isOperator() {
		return
	}
	time.Sleep(3 * time.Second)
	r.installer.catchUp(t)

	if got := r.countWrites(t, object); got != writes {
		t.Errorf("the operator has written %s %d times, want %d", object, got, writes)
	}
	if repairs := r.kubectl(t, "get", "events", "--field-selector=reason=DriftRepaired", "--output=name"); repairs != "" {
		t.Errorf("the operator has repaired drift: %s", repairs)
	}
}

// repeatedVariable overrides one of a chart's variables by naming it again, which works because the last one wins.
func repeatedVariable(folder, name, original, override string) test {
	return func(t *testing.T, shared *harness.Cluster) {
		charts := chartsOf(t, folder)
		deployment := "deployments/" + charts[0].Name
		values := fmt.Sprintf(".spec.template.spec.containers[0].env[?(@.name==%q)].value", name)

		scenario{charts: charts, replace: true, script: func(t *testing.T, r *run) {
			r.apply(t, "{}")
			r.apply(t, fmt.Sprintf("{extraEnv: [{name: %s, value: %q}]}", name, override))
			r.expectField(t, deployment, values, original+" "+override)
			r.restart(t)
			r.expectLeftAlone(t, deployment, 2)

			r.apply(t, "{}")
			r.expectField(t, deployment, values, original)
			r.remove(t)
		}}.compare(t, shared)
	}
}

func testPortWithTwoProtocols(t *testing.T, shared *harness.Cluster) {
	const service, protocols = "services/arena", ".spec.ports[?(@.port==7777)].protocol"
	scenario{charts: chartsOf(t, "port-two-protocols"), replace: true, script: func(t *testing.T, r *run) {
		r.apply(t, "{}")
		r.apply(t, "{udp: true}")
		r.expectField(t, service, protocols, "TCP UDP")
		r.restart(t)
		r.expectLeftAlone(t, service, 2)

		r.apply(t, "{}")
		r.expectField(t, service, protocols, "TCP")
		r.remove(t)
	}}.compare(t, shared)
}

// addedEntry appends to one of the chart's lists, as OpenShift and AKS do. The list is named by a JSON pointer.
func addedEntry(folder, object, list, entry string) test {
	return func(t *testing.T, shared *harness.Cluster) {
		scenario{charts: chartsOf(t, folder), script: func(t *testing.T, r *run) {
			r.apply(t, "{}")
			r.step(t, "the platform adds an entry", func() {
				r.kubectl(t, "patch", object, "--type=json", "--patch", "[{op: add, path: "+list+"/-, value: "+entry+"}]")
			})
			r.restart(t)
			r.expectLeftAlone(t, object, 1)
			r.remove(t)
		}}.compare(t, shared)
	}
}

func testDroppedKind(t *testing.T, shared *harness.Cluster) {
	scenario{charts: chartsOf(t, "kind-dropped"), script: func(t *testing.T, r *run) {
		r.apply(t, "{}")
		r.expectField(t, "cronjobs", ".items[*].metadata.name", "broom-sweep")
		r.upgrade(t, "1.1.0")
		r.expectField(t, "cronjobs", ".items[*].metadata.name", "")
		r.remove(t)
	}}.compare(t, shared)
}

// immutableField has an upgrade that the API server refuses, also from Helm.
// Either the release names the field, or the operator gets across.
func immutableField(folder string, words ...string) test {
	return func(t *testing.T, shared *harness.Cluster) {
		release, _, printed, err := scenario{charts: chartsOf(t, folder)}.publish(t)
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(printed, word) }) {
			return
		}
		harness.Check(t, err)

		o := newOperator(t, shared.For(t, release.Product), release)
		o.apply(t, "1.0.0", "{}")
		o.start(t, "1.1.0")
		harness.Eventually(t, "the upgrade", func() error {
			resource, err := o.Resource()
			harness.Check(t, err)
			if failure := resource.Failure(); failure != nil {
				t.Fatalf("the release said nothing of %q, and the upgrade fails: %s", words, failure.Message)
			}
			if resource.Status.Version != "1.1.0" {
				return fmt.Errorf("the version is %s", resource.Status.Version)
			}
			return nil
		})
		o.AwaitReady(t, "1.1.0")
	}
}

func testLongName(t *testing.T, shared *harness.Cluster) {
	const limit = 53
	longest, tooLong := strings.Repeat("n", limit), strings.Repeat("n", limit+1)
	release, repository, _, err := scenario{charts: chartsOf(t, "long-name")}.publish(t)
	harness.Check(t, err)
	c := shared.For(t, release.Product)

	o := newOperator(t, c, release)
	h := newHelm(t, c, repository, false)
	for name, accepted := range map[string]bool{longest: true, tooLong: false} {
		if err := h.command("install", name, filepath.Join(repository, "long-name-1.0.0.tgz"), "--dry-run=server").Run(); (err == nil) != accepted {
			t.Fatalf("Helm's limit is not %d: %d characters give %v", limit, len(name), err)
		}
	}

	o.start(t, "1.0.0")
	resource := c.Product.NewResource(t, "{}")
	resource.SetName(tooLong)
	// The CRD may refuse it, or else the operator.
	switch _, err := c.Dynamic.Resource(c.Product.Resources).Namespace(c.Product.Namespace).Create(t.Context(), resource, metav1.CreateOptions{}); {
	case err == nil:
		c.AwaitFailure(t, tooLong, fmt.Sprint(limit))
		c.DeleteResource(t, tooLong)
	case !strings.Contains(err.Error(), fmt.Sprint(limit)):
		t.Errorf("the error does not give the limit: %v", err)
	}
	for _, write := range c.OperatorWrites(t) {
		if write.Created {
			t.Errorf("the operator has created %s", write)
		}
	}

	c.Product.Name = longest
	c.CreateResource(t, c.Product.NewResource(t, "{}"))
	c.AwaitReady(t, "1.0.0")
}
