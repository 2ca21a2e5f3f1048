//go:build real

package validate

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/manifests"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/test/data"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func startControlPlane(t *testing.T) {
	t.Helper()
	script := data.Script("control-plane")
	dir := t.TempDir()

	t.Cleanup(func() { _ = exec.Command(script, "down", dir).Run() })
	if _, complaint, ok := peer(t, script, "up", dir, fixture.FreePort(t), fixture.FreePort(t), fixture.FreePort(t)); !ok {
		t.Fatal(complaint)
	}
	t.Setenv("KUBECONFIG", filepath.Join(dir, "kubeconfig"))
}

func kubectlWith(t *testing.T, object any, args ...string) (complaint string, ok bool) {
	t.Helper()
	text, err := json.Marshal(object)
	fixture.Must(t, err)
	path := filepath.Join(t.TempDir(), "object.json")
	fixture.WriteFile(t, path, string(text))

	args = append(args, "--cache-dir", os.Getenv("KUBECONFIG")+".cache", "-f", path)
	_, complaint, ok = peer(t, "kubectl", args...)
	return complaint, ok
}

// publishedBundle is a bundle beside what we find in it.
type publishedBundle struct {
	*manifests.Bundle
	findings []finding.Finding
}

func readPublished(t *testing.T, manifestsDir string) publishedBundle {
	t.Helper()
	bundle, err := manifests.GetBundleFromDir(manifestsDir)
	fixture.Must(t, err)
	report := checker(t, "crd-accepted,example-valid,descriptor-paths").Bundle(".", os.DirFS(filepath.Dir(manifestsDir)))
	return publishedBundle{Bundle: bundle, findings: report.Findings}
}

// submit gives an object to the server, and compares its verdict with ours. what is how a finding names the object.
func (b publishedBundle) submit(t *testing.T, what string, object any, args ...string) (accepted bool) {
	t.Helper()
	weRefuse := slices.ContainsFunc(b.findings, func(f finding.Finding) bool {
		return strings.HasPrefix(f.Message, "the API server refuses "+what+":")
	})

	complaint, accepted := kubectlWith(t, object, args...)
	if accepted == weRefuse {
		t.Errorf("%s: of %s the server says %q, and we find %v", b.Name, what, complaint, b.findings)
	}
	return accepted
}

// applyCRDs returns the names of the CRDs whose resources the server can then take.
func (b publishedBundle) applyCRDs(t *testing.T) map[schema.GroupKind]string {
	t.Helper()
	usable := map[schema.GroupKind]string{}
	for _, crd := range b.V1CRDs {
		accepted := b.submit(t, "CRD "+crd.Name, crd, "apply", "--server-side", "--force-conflicts", "--validate=false")
		needsOperator := crd.Spec.Conversion != nil && crd.Spec.Conversion.Webhook != nil
		if accepted && !needsOperator {
			usable[schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}] = crd.Name
		}
	}

	peer(t, "kubectl", "wait", "--for=condition=Established", "crd", "--all")
	return usable
}

// createExamples returns, for each example of one of the CRDs, whether the server accepts it.
func (b publishedBundle) createExamples(t *testing.T, crds map[schema.GroupKind]string) []bool {
	t.Helper()
	var examples []*unstructured.Unstructured
	_ = json.Unmarshal([]byte(b.CSV.Annotations["alm-examples"]), &examples) // some bundles have none

	var verdicts []bool
	for _, example := range examples {
		gvk := example.GroupVersionKind()
		crd, usable := crds[gvk.GroupKind()]
		if !usable {
			continue
		}

		example.SetNamespace("")
		what := strings.TrimSpace("example "+gvk.Kind+" "+example.GetName()) + " under " + crd + "/" + gvk.Version
		verdicts = append(verdicts, b.submit(t, what, example, "create", "--dry-run=server", "--validate=false"))
	}
	return verdicts
}

// What we say of published CRDs, examples and descriptors is what a real API server does with them.
func TestTheAPIServerAgrees(t *testing.T) {
	startControlPlane(t)

	count, described := map[bool]int{}, map[bool]int{}
	for _, dir := range public(t, "public-bundles/*/manifests") {
		bundle := readPublished(t, dir)
		crds := bundle.applyCRDs(t)
		for _, accepted := range bundle.createExamples(t, crds) {
			count[accepted]++
		}
		for _, known := range bundle.probeDescriptors(t, crds) {
			described[known]++
		}
		peer(t, "kubectl", "delete", "crd", "--all")
	}

	t.Logf("the server accepted %d examples and refused %d", count[true], count[false])
	t.Logf("it knew the fields of %d descriptors, and not those of %d", described[true], described[false])
	if len(count) < 2 || len(described) < 2 {
		t.Error("one side was not tested")
	}
}
