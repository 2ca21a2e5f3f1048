//go:build real

package charts

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/restmapper"
	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/test/harness"
)

func revisions(t *testing.T, c *harness.Cluster) []string {
	t.Helper()
	secrets, err := c.Kube.CoreV1().Secrets(c.Product.Namespace).List(t.Context(), metav1.ListOptions{LabelSelector: "owner=helm,status!=superseded"})
	harness.Check(t, err)

	var found []string
	for _, secret := range secrets.Items {
		found = append(found, secret.Labels["version"]+" "+secret.Labels["status"])
	}
	return found
}

// staysAt includes a restart, after which the operator renders again.
func staysAt(t *testing.T, c *harness.Cluster, revision int) {
	t.Helper()
	c.AwaitReconciles(t, 1)
	c.RestartOperator(t)
	c.AwaitReconciles(t, 2)

	if got, want := revisions(t, c), []string{fmt.Sprint(revision, " deployed")}; !slices.Equal(got, want) {
		t.Errorf("Helm's history is %q, want %q", got, want)
	}
	for _, trouble := range []string{"Repaired drift", "forbidden"} {
		if strings.Contains(c.OperatorLog(), trouble) {
			t.Errorf("the operator's log has %q", trouble)
		}
	}
}

// matchesHelm compares the release with real Helm's render of upstream's chart, for the same cluster.
func (p published) matchesHelm(t *testing.T, c *harness.Cluster) {
	name, namespace := c.Product.Name, c.Product.Namespace
	example, err := yaml.Marshal(p.Bundle(t, p.version).Example(t, c.Product.Kind).Object["spec"])
	harness.Check(t, err)
	template := c.Command("helm", "template", name, p.archive, "--namespace", namespace, "--skip-tests", "--values", "-",
		"--kube-version", serverVersion(t, c), "--api-versions", strings.Join(servedAPIs(t, c), ","))
	template.Stdin = strings.NewReader(string(example))

	get := func(part string) string {
		return harness.Output(t, c.Command("helm", "get", part, name, "--namespace", namespace))
	}
	theirs := objectsIn(t, harness.Output(t, template))
	ours := objectsIn(t, get("manifest")+"\n"+get("hooks"))

	// What the operator adds.
	delete(ours, "Secret "+name+"-certificates")
	delete(ours, "ManagedByOperator agones-olm-guard")
	// Whatever differs between two of Helm's own renders is generated.
	template = c.Command("helm", template.Args[1:]...)
	template.Stdin = strings.NewReader(string(example))
	generated := cmp.FilterPath(differences(theirs, objectsIn(t, harness.Output(t, template))), cmp.Ignore())

	if diff := cmp.Diff(theirs, ours, generated); diff != "" || len(ours) == 0 {
		t.Errorf("the release (+) differs from helm template (-):\n%s", diff)
	}
}

// differences returns a test for the paths at which two sets of objects differ.
func differences(a, b map[string]map[string]any) func(cmp.Path) bool {
	reporter := &pathReporter{differing: map[string]bool{}}
	cmp.Equal(a, b, cmp.Reporter(reporter))
	return func(path cmp.Path) bool { return reporter.differing[path.GoString()] }
}

type pathReporter struct {
	path      cmp.Path
	differing map[string]bool
}

func (r *pathReporter) PushStep(step cmp.PathStep) { r.path = append(r.path, step) }

func (r *pathReporter) PopStep() { r.path = r.path[:len(r.path)-1] }

func (r *pathReporter) Report(result cmp.Result) {
	if !result.Equal() {
		r.differing[r.path.GoString()] = true
	}
}

// objectsIn leaves out the CRDs, which are in the bundle, and the policy that the operator gives delete hooks.
func objectsIn(t *testing.T, manifest string) map[string]map[string]any {
	t.Helper()
	objects := map[string]map[string]any{}
	for document := range strings.SplitSeq("\n"+manifest, "\n---") {
		var o unstructured.Unstructured
		harness.Check(t, yaml.Unmarshal([]byte(document+"\n"), &o.Object))
		if o.Object == nil || o.GetKind() == "CustomResourceDefinition" {
			continue
		}
		if strings.Contains(o.GetAnnotations()["helm.sh/hook"], "delete") {
			unstructured.RemoveNestedField(o.Object, "metadata", "annotations", "helm.sh/hook-delete-policy")
		}

		key := o.GetKind() + " " + o.GetName()
		if objects[key] != nil {
			key += " in " + o.GetNamespace()
		}
		objects[key] = o.Object
	}
	return objects
}

func serverVersion(t *testing.T, c *harness.Cluster) string {
	version, err := c.Kube.Discovery().ServerVersion()
	harness.Check(t, err)
	return version.GitVersion
}

func servedAPIs(t *testing.T, c *harness.Cluster) []string {
	// The chart's own aggregated API has no pod behind it, which fails only that group.
	_, lists, _ := c.Kube.Discovery().ServerGroupsAndResources()
	var apis []string
	for _, list := range lists {
		apis = append(apis, list.GroupVersion)
		for _, resource := range list.APIResources {
			apis = append(apis, list.GroupVersion+"/"+resource.Kind)
		}
	}
	if len(apis) == 0 {
		t.Fatal("the cluster serves no API")
	}
	return apis
}

// removesCleanly lets stay only the CRDs, what the chart marks to be kept, and an install hook's Secret.
func removesCleanly(t *testing.T, c *harness.Cluster) {
	resource, err := c.Resource()
	harness.Check(t, err)
	crds := c.Kubectl(t, "get", "crds", "--output", "name")
	c.DeleteResource(t, c.Product.Name)

	groups, err := restmapper.GetAPIGroupResources(c.Kube.Discovery())
	harness.Check(t, err)
	mapper := restmapper.NewDiscoveryRESTMapper(groups)
	for _, made := range resource.Status.Inventory {
		mapping, err := mapper.RESTMapping(schema.GroupKind{Group: made.Group, Kind: made.Kind})
		harness.Check(t, err)
		live, err := c.Dynamic.Resource(mapping.Resource).Namespace(made.Namespace).Get(t.Context(), made.Name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			continue
		}
		harness.Check(t, err)
		annotations := live.GetAnnotations()
		isHookData := made.Kind == "Secret" && strings.Contains(annotations["helm.sh/hook"], "install")
		if live.GetDeletionTimestamp() == nil && annotations["helm.sh/resource-policy"] != "keep" && !isHookData {
			t.Errorf("%+v is still there", made)
		}
	}

	if left := revisions(t, c); len(left) > 0 || len(resource.Status.Inventory) == 0 {
		t.Errorf("Helm's history is %q, and the inventory had %d objects", left, len(resource.Status.Inventory))
	}
	if after := c.Kubectl(t, "get", "crds", "--output", "name"); after != crds {
		t.Errorf("the CRDs were\n%s\nand are\n%s", crds, after)
	}
}
