package kube

import (
	"path"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/agones-operator/agones-olm/pkg/config"
)

// API is one kind, and where the server keeps it. A table spares us discovery, which fails as a whole while the
// chart's own API service is down.
type API struct {
	schema.GroupVersionResource
	Kind string
}

// NewAPI describes a kind that the table lacks.
func NewAPI(group, version, resource, kind string) API {
	return API{schema.GroupVersionResource{Group: group, Version: version, Resource: resource}, kind}
}

// OwnAPI is that of the operator's resource.
func OwnAPI(cfg *config.Config) API {
	return NewAPI(cfg.API.Group, cfg.API.Version, cfg.API.Plural, cfg.API.Kind)
}

const (
	rbacGroup       = "rbac.authorization.k8s.io"
	admissionGroup  = "admissionregistration.k8s.io"
	olmGroup        = "operators.coreos.com"
	olmV1Group      = "olm.operatorframework.io"
	monitoringGroup = "monitoring.coreos.com"
)

// The kinds that an install reads or writes.
var (
	Namespaces      = NewAPI("", "v1", "namespaces", "Namespace")
	Pods            = NewAPI("", "v1", "pods", "Pod")
	Secrets         = NewAPI("", "v1", "secrets", "Secret")
	Services        = NewAPI("", "v1", "services", "Service")
	ServiceAccounts = NewAPI("", "v1", "serviceaccounts", "ServiceAccount")
	Deployments     = NewAPI("apps", "v1", "deployments", "Deployment")
	StatefulSets    = NewAPI("apps", "v1", "statefulsets", "StatefulSet")
	DaemonSets      = NewAPI("apps", "v1", "daemonsets", "DaemonSet")
	Leases          = NewAPI("coordination.k8s.io", "v1", "leases", "Lease")
	CRDs            = NewAPI("apiextensions.k8s.io", "v1", "customresourcedefinitions", "CustomResourceDefinition")

	Roles               = NewAPI(rbacGroup, "v1", "roles", "Role")
	RoleBindings        = NewAPI(rbacGroup, "v1", "rolebindings", "RoleBinding")
	ClusterRoles        = NewAPI(rbacGroup, "v1", "clusterroles", "ClusterRole")
	ClusterRoleBindings = NewAPI(rbacGroup, "v1", "clusterrolebindings", "ClusterRoleBinding")

	AdmissionPolicies = NewAPI(admissionGroup, "v1", "validatingadmissionpolicies", "ValidatingAdmissionPolicy")
	AdmissionBindings = NewAPI(admissionGroup, "v1", "validatingadmissionpolicybindings", "ValidatingAdmissionPolicyBinding")

	CatalogSources = NewAPI(olmGroup, "v1alpha1", "catalogsources", "CatalogSource")
	Subscriptions  = NewAPI(olmGroup, "v1alpha1", "subscriptions", "Subscription")
	InstallPlans   = NewAPI(olmGroup, "v1alpha1", "installplans", "InstallPlan")
	CSVs           = NewAPI(olmGroup, "v1alpha1", "clusterserviceversions", "ClusterServiceVersion")
	OperatorGroups = NewAPI(olmGroup, "v1", "operatorgroups", "OperatorGroup")

	ClusterCatalogs   = NewAPI(olmV1Group, "v1", "clustercatalogs", "ClusterCatalog")
	ClusterExtensions = NewAPI(olmV1Group, "v1", "clusterextensions", "ClusterExtension")

	ServiceMonitors = NewAPI(monitoringGroup, "v1", "servicemonitors", "ServiceMonitor")
	PrometheusRules = NewAPI(monitoringGroup, "v1", "prometheusrules", "PrometheusRule")
	SCCs            = NewAPI("security.openshift.io", "v1", "securitycontextconstraints", "SecurityContextConstraints")
)

// Ref names one object.
type Ref struct {
	API API
	// Namespace is empty for a cluster-wide kind.
	Namespace, Name string
}

// Named refers to an object of the kind.
func (a API) Named(namespace, name string) Ref {
	return Ref{API: a, Namespace: namespace, Name: name}
}

func (r Ref) String() string {
	return r.API.Kind + " " + path.Join(r.Namespace, r.Name)
}

// Query selects objects of one kind.
type Query struct {
	API API
	// Namespace is empty for all of them.
	Namespace string
	// Selector is a label selector; empty for every object.
	Selector string
}

// Everywhere selects the kind's objects in the whole cluster.
func (a API) Everywhere() Query {
	return Query{API: a}
}

// In selects the kind's objects in one namespace.
func (a API) In(namespace string) Query {
	return Query{API: a, Namespace: namespace}
}

// Labelled narrows a query by a label selector.
func (q Query) Labelled(selector string) Query {
	q.Selector = selector
	return q
}

func endpoint(client dynamic.Interface, a API, namespace string) dynamic.ResourceInterface {
	return client.Resource(a.GroupVersionResource).Namespace(namespace)
}
