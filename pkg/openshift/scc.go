package openshift

import (
	"cmp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The built-in SCCs are too wide: nonroot-v2 allows any UID, and hostnetwork-v2 the host's whole network.
// The tool applies these objects. The controller has no right to, and only offers them to an administrator.

// GrantsVariable gives the controller a Policy, as JSON.
const GrantsVariable = "OPENSHIFT_GRANTS"

// SCCResource is where OpenShift serves SCCs.
var SCCResource = schema.GroupVersionResource{Group: "security.openshift.io", Version: "v1", Resource: "securitycontextconstraints"}

// Policy is all that a chart needs, and the labels for the objects that grant it.
type Policy struct {
	Grants []Grant           `json:"grants"`
	Labels map[string]string `json:"labels"`
}

// Grant is one SCC, and who may use it.
type Grant struct {
	Name      string `json:"name"`
	RunAsUser int64  `json:"runAsUser"`
	HostPorts bool   `json:"hostPorts,omitempty"`
	// Namespaces is the path of the value that lists the accounts' namespaces. Without it, they are in the release's.
	Namespaces string `json:"namespaces,omitempty"`
	// DefaultNamespaces hold where that value is not set.
	DefaultNamespaces []string  `json:"defaultNamespaces,omitempty"`
	Accounts          []Account `json:"accounts"`
}

// Account is a ServiceAccount's usual name, and the path of the value that renames it.
type Account struct {
	Name  string `json:"name"`
	Value string `json:"value,omitempty"`
}

// Installation is what the accounts depend on.
type Installation struct {
	Namespace string
	Values    map[string]any
}

// Bindings returns, for each of the grant's namespaces, the binding that lets its accounts use the SCC.
func (p Policy) Bindings(g Grant, r Installation) []*rbacv1.RoleBinding {
	var bindings []*rbacv1.RoleBinding
	for _, namespace := range g.namespaces(r) {
		binding := &rbacv1.RoleBinding{
			TypeMeta:   metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: "RoleBinding"},
			ObjectMeta: metav1.ObjectMeta{Name: g.Name, Namespace: namespace, Labels: p.Labels},
			RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: g.Name},
		}
		for _, account := range g.Accounts {
			renamed, _, _ := unstructured.NestedString(r.Values, strings.Split(account.Value, ".")...)
			subject := rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: cmp.Or(renamed, account.Name)}
			binding.Subjects = append(binding.Subjects, subject)
		}
		bindings = append(bindings, binding)
	}
	return bindings
}

func (g Grant) namespaces(r Installation) []string {
	if g.Namespaces == "" {
		return []string{r.Namespace}
	}
	names, isSet, _ := unstructured.NestedStringSlice(r.Values, strings.Split(g.Namespaces, ".")...)
	if !isSet {
		return g.DefaultNamespaces
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(names, func(name string) bool { return name == "" }))))
}

// Role returns the right to use the grant's SCC.
func (p Policy) Role(g Grant) *rbacv1.ClusterRole {
	return &rbacv1.ClusterRole{
		TypeMeta:   metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: "ClusterRole"},
		ObjectMeta: metav1.ObjectMeta{Name: g.Name, Labels: p.Labels},
		Rules: []rbacv1.PolicyRule{{
			APIGroups:     []string{SCCResource.Group},
			Resources:     []string{SCCResource.Resource},
			ResourceNames: []string{g.Name},
			Verbs:         []string{"use"},
		}},
	}
}
