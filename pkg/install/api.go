package install

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/agones-operator/agones-olm/pkg/config"
)

// api is one kind, and where the server keeps it. A table spares us discovery, which fails as a whole while the
// chart's own API service is down.
type api struct {
	schema.GroupVersionResource
	kind string
}

func newAPI(group, version, resource, kind string) api {
	return api{schema.GroupVersionResource{Group: group, Version: version, Resource: resource}, kind}
}

const (
	rbacGroup       = "rbac.authorization.k8s.io"
	olmGroup        = "operators.coreos.com"
	olmV1Group      = "olm.operatorframework.io"
	monitoringGroup = "monitoring.coreos.com"
)

var (
	namespaces      = newAPI("", "v1", "namespaces", "Namespace")
	pods            = newAPI("", "v1", "pods", "Pod")
	secrets         = newAPI("", "v1", "secrets", "Secret")
	services        = newAPI("", "v1", "services", "Service")
	serviceAccounts = newAPI("", "v1", "serviceaccounts", "ServiceAccount")
	deployments     = newAPI("apps", "v1", "deployments", "Deployment")
	leases          = newAPI("coordination.k8s.io", "v1", "leases", "Lease")
	definitions     = newAPI("apiextensions.k8s.io", "v1", "customresourcedefinitions", "CustomResourceDefinition")

	roles               = newAPI(rbacGroup, "v1", "roles", "Role")
	roleBindings        = newAPI(rbacGroup, "v1", "rolebindings", "RoleBinding")
	clusterRoles        = newAPI(rbacGroup, "v1", "clusterroles", "ClusterRole")
	clusterRoleBindings = newAPI(rbacGroup, "v1", "clusterrolebindings", "ClusterRoleBinding")

	catalogSources = newAPI(olmGroup, "v1alpha1", "catalogsources", "CatalogSource")
	subscriptions  = newAPI(olmGroup, "v1alpha1", "subscriptions", "Subscription")
	installPlans   = newAPI(olmGroup, "v1alpha1", "installplans", "InstallPlan")
	csvs           = newAPI(olmGroup, "v1alpha1", "clusterserviceversions", "ClusterServiceVersion")
	operatorGroups = newAPI(olmGroup, "v1", "operatorgroups", "OperatorGroup")

	clusterCatalogs   = newAPI(olmV1Group, "v1", "clustercatalogs", "ClusterCatalog")
	clusterExtensions = newAPI(olmV1Group, "v1", "clusterextensions", "ClusterExtension")

	serviceMonitors = newAPI(monitoringGroup, "v1", "servicemonitors", "ServiceMonitor")
	prometheusRules = newAPI(monitoringGroup, "v1", "prometheusrules", "PrometheusRule")
	constraints     = newAPI("security.openshift.io", "v1", "securitycontextconstraints", "SecurityContextConstraints")
)

// ownAPI is that of the operator's resource.
func ownAPI(cfg *config.Config) api {
	return newAPI(cfg.API.Group, cfg.API.Version, cfg.API.Plural, cfg.API.Kind)
}
