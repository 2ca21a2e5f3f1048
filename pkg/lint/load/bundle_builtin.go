package load

import (
	"reflect"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/pkg/lint/apiserver"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// Namespace stands for the one that an operator is installed in.
const Namespace = "operators"

// builtInKind is a kind that OLM installs from a bundle, and that every cluster serves.
type builtInKind struct {
	goType      reflect.Type
	clusterWide bool
	// apiVersion is set where OLM sends the one that is written. The other kinds it sends as v1, whatever they say.
	apiVersion string
}

var builtInKinds = map[string]builtInKind{
	"ConfigMap":           {goType: reflect.TypeFor[corev1.ConfigMap]()},
	"Secret":              {goType: reflect.TypeFor[corev1.Secret]()},
	"Service":             {goType: reflect.TypeFor[corev1.Service]()},
	"ServiceAccount":      {goType: reflect.TypeFor[corev1.ServiceAccount]()},
	"Role":                {goType: reflect.TypeFor[rbacv1.Role]()},
	"RoleBinding":         {goType: reflect.TypeFor[rbacv1.RoleBinding]()},
	"ClusterRole":         {goType: reflect.TypeFor[rbacv1.ClusterRole](), clusterWide: true},
	"ClusterRoleBinding":  {goType: reflect.TypeFor[rbacv1.ClusterRoleBinding](), clusterWide: true},
	"NetworkPolicy":       {goType: reflect.TypeFor[networkingv1.NetworkPolicy](), apiVersion: "networking.k8s.io/v1"},
	"PodDisruptionBudget": {goType: reflect.TypeFor[policyv1.PodDisruptionBudget](), apiVersion: "policy/v1"},
	"PriorityClass":       {goType: reflect.TypeFor[schedulingv1.PriorityClass](), apiVersion: "scheduling.k8s.io/v1", clusterWide: true},
}

// IsBuiltIn reports whether the file holds an object of a kind that every cluster serves.
func (f *File) IsBuiltIn() bool {
	_, known := builtInKinds[f.Text("kind")]
	return known || f.IsCRD() || f.IsCSV()
}

// NeededAPIVersion is the one that the file must give, or empty if OLM pays no heed to it.
func (f *File) NeededAPIVersion() string { return builtInKinds[f.Text("kind")].apiVersion }

// decodeTyped decodes an object as the API server will. Of other kinds than the built-in ones it knows only the metadata.
func (f *File) decodeTyped(kind string) {
	var err error
	if builtIn, known := builtInKinds[kind]; known {
		err = f.decodeBuiltIn(builtIn)
	} else if metadata := yamldoc.Get(f.Root, "metadata"); metadata != nil {
		f.Notes, err = decoder.Decode(metadata, &metav1.ObjectMeta{})
	}
	if err != nil {
		f.Mistyped = append(f.Mistyped, f.Failure(err))
	}
}

func (f *File) decodeBuiltIn(kind builtInKind) (err error) {
	object := reflect.New(kind.goType).Interface().(apiserver.Object)
	f.Notes, err = decoder.Decode(f.Root, object)
	if err != nil {
		return err
	}

	object.SetNamespace(Namespace)
	if kind.clusterWide {
		object.SetNamespace("")
	}
	f.Typed = object
	return nil
}
