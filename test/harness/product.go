//go:build real

package harness

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
)

// Product is what one of the built-in configs publishes.
// The names are spelled out, not read from the config, because they are the public interface.
type Product struct {
	// Name is that of the config, the chart and the usual resource.
	Name               string
	Package, Namespace string
	Resources          schema.GroupVersionResource
	Kind               string
	// JobsSucceed has the fake kubelet report each Job as done, unless it has the argument "fail".
	// Otherwise it takes a Job for Agones's delete hook.
	JobsSucceed bool
}

// The names of Agones, which most tests install.
const (
	Name      = "agones"
	Package   = "agones-operator"
	Namespace = "agones-system"
)

// The custom resources that the tests read.
var (
	AgonesResources = schema.GroupVersionResource{Group: "charts.agones.dev", Version: "v1alpha1", Resource: "agones"}
	Fleets          = schema.GroupVersionResource{Group: "agones.dev", Version: "v1", Resource: "fleets"}
	GameServers     = Fleets.GroupVersion().WithResource("gameservers")
)

// The two products.
var (
	Agones = Product{Name: Name, Package: Package, Namespace: Namespace, Resources: AgonesResources, Kind: "Agones"}
	Sample = Product{
		Name: "sample", Package: "sample-operator", Namespace: "sample-system", Kind: "Sample",
		Resources: schema.GroupVersionResource{Group: "charts.example.com", Version: "v1alpha1", Resource: "samples"},
	}
)

// CSVName is the name of the ClusterServiceVersion of a version, or of a rebuild such as 1.60.0-1.
func (p Product) CSVName(version string) string {
	if strings.Contains(version, "-") {
		return p.Package + "-v" + version
	}
	return p.Package + ".v" + version
}

// NewResource returns the usual resource with a spec that is written as YAML, or with none if that is empty.
func (p Product) NewResource(t testing.TB, spec string) *unstructured.Unstructured {
	t.Helper()
	resource := &unstructured.Unstructured{}
	resource.SetGroupVersionKind(p.Resources.GroupVersion().WithKind(p.Kind))
	resource.SetName(p.Name)
	resource.SetNamespace(p.Namespace)

	if spec != "" {
		var values any
		Check(t, yaml.Unmarshal([]byte(spec), &values))
		resource.Object["spec"] = values
	}
	return resource
}
