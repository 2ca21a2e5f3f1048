//go:build real

package validate

import (
	"cmp"
	"encoding/json"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/manifests"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/agones-operator/agones-olm/pkg/check"
)

func startControlPlane(t *testing.T) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	_ = listener.Close()
	script, dir := shared(t, "tools/control-plane")[0], t.TempDir()
	t.Cleanup(func() { _ = exec.Command(script, "down", dir).Run() })
	if _, complaint, ok := peer(t, script, "up", dir, port); !ok {
		t.Fatal(complaint)
	}
	t.Setenv("KUBECONFIG", filepath.Join(dir, "kubeconfig"))
}

func kubectlWith(t *testing.T, object any, args ...string) (complaint string, ok bool) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "object.json")
	data, err := json.Marshal(object)
	if err = cmp.Or(err, os.WriteFile(path, data, 0o644)); err != nil {
		t.Fatal(err)
	}
	_, complaint, ok = peer(t, "kubectl", append(args, "--cache-dir", os.Getenv("KUBECONFIG")+".cache", "-f", path)...)
	return complaint, ok
}

// What we say of published CRDs and examples is what a real API server does with them.
func TestTheAPIServerAgrees(t *testing.T) {
	startControlPlane(t)
	accepted, refused := 0, 0
	for _, dir := range shared(t, "public-bundles/*/manifests") {
		bundle, err := manifests.GetBundleFromDir(dir)
		if err != nil {
			t.Fatal(err)
		}
		findings := checker(t, "crd-accepted,example-valid").Bundle(".", os.DirFS(filepath.Dir(dir))).Findings
		weRefuse := func(what string) bool {
			return slices.ContainsFunc(findings, func(f check.Finding) bool { return strings.HasPrefix(f.Message, "the API server refuses "+what+":") })
		}
		usable := map[string]string{}
		for _, crd := range bundle.V1CRDs {
			complaint, ok := kubectlWith(t, crd, "apply", "--server-side", "--force-conflicts", "--validate=false")
			if ok == weRefuse("CRD "+crd.Name) {
				t.Errorf("%s: of %s the server says %q, and we find %v", dir, crd.Name, complaint, findings)
			}
			// With a conversion webhook and no operator, the server can take no resource.
			if ok && (crd.Spec.Conversion == nil || crd.Spec.Conversion.Webhook == nil) {
				usable[crd.Spec.Group+"/"+crd.Spec.Names.Kind] = crd.Name
			}
		}
		peer(t, "kubectl", "wait", "--for=condition=Established", "crd", "--all")
		var examples []*unstructured.Unstructured
		_ = json.Unmarshal([]byte(bundle.CSV.Annotations["alm-examples"]), &examples) // some bundles have none
		for _, example := range examples {
			crd := usable[example.GroupVersionKind().Group+"/"+example.GetKind()]
			if crd == "" {
				continue
			}
			example.SetNamespace("")
			complaint, ok := kubectlWith(t, example, "create", "--dry-run=server", "--validate=false")
			if ok == weRefuse(strings.TrimSpace("example "+example.GetKind()+" "+example.GetName())+" under "+crd+"/"+example.GroupVersionKind().Version) {
				t.Errorf("%s: of the example %s the server says %q, and we find %v", dir, example.GetKind(), complaint, findings)
			} else if ok {
				accepted++
			} else {
				refused++
			}
		}
		peer(t, "kubectl", "delete", "crd", "--all")
	}
	if t.Logf("the server accepted %d examples and refused %d", accepted, refused); accepted == 0 || refused == 0 {
		t.Error("one side was not tested")
	}
}
