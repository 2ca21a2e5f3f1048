package install

import (
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// manifestObjects returns what OLM would make of v's bundle, in an order in which it can be applied.
// The Deployment is last.
func manifestObjects(p plan, v version.Version, b *bundle.Bundle) ([]kube.Object, error) {
	deployment, err := operatorDeployment(p, v, b)
	if err != nil {
		return nil, err
	}
	shipped, err := shippedObjects(p, b)
	if err != nil {
		return nil, err
	}

	account := deployment.Spec.Template.Spec.ServiceAccountName
	objects := slices.Concat(crdObjects(b), permissionObjects(p, b, account), shipped)
	return append(objects, kube.NewObject(kube.Deployments, deployment)), nil
}

func operatorDeployment(p plan, v version.Version, b *bundle.Bundle) (*appsv1.Deployment, error) {
	settings := p.Settings
	// The user's image holds the target's chart, so a hop on the way runs the bundle's own.
	if v != p.Target {
		settings.Image = ""
		settings.Debug = nil
	}
	spec, err := settings.deployment(b.CSV)
	if err != nil {
		return nil, err
	}

	meta := p.Meta(operatorComponent, p.Namespace, p.Config.Package)
	meta.Annotations = record{Version: v, Settings: settings}.Annotations()
	return &appsv1.Deployment{ObjectMeta: meta, Spec: *spec}, nil
}

// crdObjects sorts, because a project's bundle and a published one list their CRDs in different orders.
func crdObjects(b *bundle.Bundle) []kube.Object {
	var objects []kube.Object
	for _, c := range b.CRDs {
		objects = append(objects, kube.CRD(c.Name, c.Text))
	}

	slices.SortFunc(objects, func(a, b kube.Object) int { return strings.Compare(a.Name, b.Name) })
	return objects
}

// permissionObjects returns the operator's ServiceAccount, with the roles that the CSV asks for.
func permissionObjects(p plan, b *bundle.Bundle, account string) []kube.Object {
	strategy := b.CSV.Spec.InstallStrategy.StrategySpec
	namespaced := p.Meta(operatorComponent, p.Namespace, p.Config.Package)
	clusterWide := p.Meta(operatorComponent, "", p.Config.Package)

	serviceAccount := kube.NewObject(kube.ServiceAccounts, &corev1.ServiceAccount{
		ObjectMeta:       p.Meta(operatorComponent, p.Namespace, account),
		ImagePullSecrets: p.Settings.pullSecretRefs(),
	})
	clusterRole := kube.NewObject(kube.ClusterRoles, &rbacv1.ClusterRole{
		ObjectMeta: clusterWide,
		Rules:      rulesOf(strategy.ClusterPermissions),
	})
	role := kube.NewObject(kube.Roles, &rbacv1.Role{
		ObjectMeta: namespaced,
		Rules:      rulesOf(strategy.Permissions),
	})

	return []kube.Object{
		serviceAccount,
		clusterRole,
		kube.Binding(clusterWide, clusterRole.Ref, p.Namespace, account),
		role,
		kube.Binding(namespaced, role.Ref, p.Namespace, account),
	}
}

func rulesOf(permissions []v1alpha1.StrategyDeploymentPermissions) []rbacv1.PolicyRule {
	var rules []rbacv1.PolicyRule
	for _, permission := range permissions {
		rules = append(rules, permission.Rules...)
	}
	return rules
}

// shippedObjects returns the bundle's objects other than its CSV and CRDs.
func shippedObjects(p plan, b *bundle.Bundle) ([]kube.Object, error) {
	files := b.Files.Sub("manifests")

	var objects []kube.Object
	for _, file := range files.Names() {
		switch {
		case strings.HasSuffix(file, ".crd.yaml"), strings.HasSuffix(file, ".clusterserviceversion.yaml"):
			continue

		case strings.HasSuffix(file, ".service.yaml"):
			var service corev1.Service
			if err := yaml.Unmarshal(files[file], &service); err != nil {
				return nil, fmt.Errorf("%s of %s: %w", file, b.CSV.Name, err)
			}
			service.ObjectMeta = p.Meta(operatorComponent, p.Namespace, service.Name)
			objects = append(objects, kube.NewObject(kube.Services, &service))

		case strings.HasSuffix(file, ".clusterrole.yaml"):
			var role rbacv1.ClusterRole
			if err := yaml.Unmarshal(files[file], &role); err != nil {
				return nil, fmt.Errorf("%s of %s: %w", file, b.CSV.Name, err)
			}
			role.ObjectMeta = p.Meta(operatorComponent, "", role.Name)
			objects = append(objects, kube.NewObject(kube.ClusterRoles, &role))

		default:
			return nil, fmt.Errorf("%s has %s, which this tool cannot install without OLM: upgrade agones-olm", b.CSV.Name, file)
		}
	}
	return objects, nil
}
