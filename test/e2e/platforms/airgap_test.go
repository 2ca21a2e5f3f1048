//go:build real && platforms

package platforms

import (
	"fmt"
	"net/http"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

func TestOLMv1InstallsFromASignedMirrorAlone(t *testing.T) {
	c, dir, outside := harness.NewClusterFor(t, harness.Sample), t.TempDir(), fixture.NewRegistry(t)
	source, mirror := outside.Host+"/outside", harness.Registry(t)+"/inside"
	harness.CosignKeys(t, dir)
	shell(t, c, fmt.Sprintf(`cd %s; export '%s'
%[3]s --config sample release --versions 1.2.0 --registry %[4]s --platform $(go env GOARCH) --sign-key cosign.key
%[3]s --config sample mirror %[4]s %[5]s --key cosign.pub
kubectl create namespace olmv1-system
kubectl apply -f cluster/olmv1/configmap.yaml`, dir, harness.CosignPassword, harness.Binary(), source, mirror))
	outside.Play(func(w http.ResponseWriter, _ *http.Request) bool {
		return fixture.Refuse(w, http.StatusForbidden, "DENIED", "switched off")
	})

	var patch appsv1.Deployment
	harness.Check(t, yaml.UnmarshalStrict([]byte(fixture.ReadFile(t, dir+"/cluster/olmv1/patch.yaml")), &patch))
	c.StartOLMv1With(t, c.MountedFiles(t, "olmv1-system", patch.Spec.Template.Spec))

	// This cluster's nodes have no mirror rules, so it goes only as far as OLM's own pulls.
	shell(t, c, fmt.Sprintf(`%s --config sample install --via olmv1 --registry %s --key %s/cosign.pub -o yaml | kubectl apply -f - || true
until kubectl get deployment sample-operator -n %s; do sleep 1; ((SECONDS < 180)) || { kubectl get clustercatalogs,clusterextensions -o yaml; exit 1; }; done`,
		harness.Binary(), mirror, dir, c.Product.Namespace))
}
