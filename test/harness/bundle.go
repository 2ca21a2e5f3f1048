//go:build real

package harness

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	olmv1alpha1 "github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// Bundle is the content of a published bundle image.
type Bundle struct {
	CSV  olmv1alpha1.ClusterServiceVersion
	CRDs []*apiextensionsv1.CustomResourceDefinition
	// ClusterRoles are those shipped beside the CSV.
	ClusterRoles []rbacv1.ClusterRole
	// Others are the objects of any other kind.
	Others []*unstructured.Unstructured
}

// Bundle pulls one version's bundle.
func (r Release) Bundle(t testing.TB, version string) *Bundle {
	t.Helper()
	root, _, err := pull(r.Registry + "/" + r.Product.Package + ":v" + version)
	Check(t, err)
	paths, err := filepath.Glob(filepath.Join(root, "manifests", "*"))
	Check(t, err)

	b := &Bundle{}
	for _, path := range paths {
		switch readManifest[metav1.TypeMeta](t, path).Kind {
		case olmv1alpha1.ClusterServiceVersionKind:
			b.CSV = *readManifest[olmv1alpha1.ClusterServiceVersion](t, path)
		case "CustomResourceDefinition":
			b.CRDs = append(b.CRDs, readManifest[apiextensionsv1.CustomResourceDefinition](t, path))
		case "ClusterRole":
			b.ClusterRoles = append(b.ClusterRoles, *readManifest[rbacv1.ClusterRole](t, path))
		default:
			b.Others = append(b.Others, readManifest[unstructured.Unstructured](t, path))
		}
	}
	return b
}

func readManifest[T any](t testing.TB, path string) *T {
	t.Helper()
	text, err := os.ReadFile(path)
	Check(t, err)
	data, err := yaml.YAMLToJSON(text)
	Check(t, err)

	object := new(T)
	Check(t, json.Unmarshal(data, object))
	return object
}

// Example returns the CSV's example of a kind.
func (b *Bundle) Example(t testing.TB, kind string) *unstructured.Unstructured {
	t.Helper()
	var examples []*unstructured.Unstructured
	Check(t, json.Unmarshal([]byte(b.CSV.Annotations["alm-examples"]), &examples))
	for _, example := range examples {
		if example.GetKind() == kind {
			return example
		}
	}
	t.Fatalf("%s has no example of a %s", b.CSV.Name, kind)
	return nil
}

// InstallBundle does without OLM what OLM would do, in a fraction of the time, and replaces any earlier version.
// The operator gets exactly the CSV's permissions, where OLM would widen the namespaced ones to the whole cluster.
func (c *Cluster) InstallBundle(t testing.TB, b *Bundle) {
	t.Helper()
	c.CreateNamespace(t, c.Product.Namespace)
	c.PutCRDs(t, b.CRDs...)
	for _, role := range b.ClusterRoles {
		c.Put(t, "", role)
	}
	for _, other := range b.Others {
		manifest, err := other.MarshalJSON()
		Check(t, err)
		apply := c.Command("kubectl", "apply", "--namespace", c.Product.Namespace, "--server-side", "--filename", "-")
		apply.Stdin = bytes.NewReader(manifest)
		Output(t, apply)
	}

	strategy := b.CSV.Spec.InstallStrategy.StrategySpec
	c.grant(t, "", "ClusterRole", strategy.ClusterPermissions)
	c.grant(t, c.Product.Namespace, "Role", strategy.Permissions)

	deployment := strategy.DeploymentSpecs[0]
	c.Put(t, c.Product.Namespace, appsv1.Deployment{
		TypeMeta:   metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"},
		ObjectMeta: metav1.ObjectMeta{Name: deployment.Name, Labels: deployment.Label},
		Spec:       deployment.Spec,
	})
	image := deployment.Spec.Template.Spec.Containers[0].Image
	c.awaitOperator(t, func(pod *corev1.Pod) bool { return pod.Spec.Containers[0].Image == image })
}

// grant makes a role and its binding for each account. A Role and a ClusterRole differ here only in kind and namespace.
func (c *Cluster) grant(t testing.TB, namespace, kind string, permissions []olmv1alpha1.StrategyDeploymentPermissions) {
	t.Helper()
	api := rbacv1.SchemeGroupVersion.String()
	for _, permission := range permissions {
		name := metav1.ObjectMeta{Name: permission.ServiceAccountName}
		c.Put(t, c.Product.Namespace, corev1.ServiceAccount{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ServiceAccount"},
			ObjectMeta: name,
		})
		c.Put(t, namespace, rbacv1.Role{
			TypeMeta:   metav1.TypeMeta{APIVersion: api, Kind: kind},
			ObjectMeta: name,
			Rules:      breakRules(permission.Rules),
		})
		c.Put(t, namespace, rbacv1.RoleBinding{
			TypeMeta:   metav1.TypeMeta{APIVersion: api, Kind: kind + "Binding"},
			ObjectMeta: name,
			RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: kind, Name: name.Name},
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: c.Product.Namespace, Name: name.Name}},
		})
	}
}
