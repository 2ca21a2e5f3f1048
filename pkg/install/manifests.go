package install

import (
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// manifests returns what OLM would make of a bundle, in an order in which it can be applied.
func (p *plan) manifests(v version.Version, b *bundle.Bundle) ([]object, error) {
	settings, name := p.Settings, p.Config.Package
	if v != p.target {
		// The user's image holds the target's chart.
		settings.Image, settings.Debug = "", nil
	}
	spec, err := settings.deployment(b.CSV)
	if err != nil {
		return nil, err
	}
	var objects []object
	// A project's bundle and a published one list their CRDs in different orders.
	for _, c := range b.CRDs {
		objects = append(objects, object{api: definitions, name: c.Name, content: c.Text})
	}
	slices.SortFunc(objects, func(a, b object) int { return strings.Compare(a.name, b.name) })

	strategy := b.CSV.Spec.InstallStrategy.StrategySpec
	var namespaced, clusterWide []rbacv1.PolicyRule
	for _, permission := range strategy.Permissions {
		namespaced = append(namespaced, permission.Rules...)
	}
	for _, permission := range strategy.ClusterPermissions {
		clusterWide = append(clusterWide, permission.Rules...)
	}
	account := spec.Template.Spec.ServiceAccountName
	here, everywhere := p.meta(operatorPart, p.Namespace, name), p.meta(operatorPart, "", name)
	objects = append(objects,
		newObject(serviceAccounts, &corev1.ServiceAccount{ObjectMeta: p.meta(operatorPart, p.Namespace, account), ImagePullSecrets: p.pullSecrets()}),
		newObject(clusterRoles, &rbacv1.ClusterRole{ObjectMeta: everywhere, Rules: clusterWide}),
		binding(everywhere, clusterRoles, name, p.Namespace, account),
		newObject(roles, &rbacv1.Role{ObjectMeta: here, Rules: namespaced}),
		binding(here, roles, name, p.Namespace, account))
	shipped, err := p.shipped(b)
	if err != nil {
		return nil, err
	}
	deployment := &appsv1.Deployment{ObjectMeta: here, Spec: *spec}
	deployment.Annotations = record{v, settings}.annotation()
	return append(append(objects, shipped...), newObject(deployments, deployment)), nil
}

// shipped returns the bundle's objects other than its CSV and CRDs.
func (p *plan) shipped(b *bundle.Bundle) (objects []object, err error) {
	files := b.Files.Sub("manifests")
	for _, file := range files.Names() {
		switch {
		case strings.HasSuffix(file, ".crd.yaml"), strings.HasSuffix(file, ".clusterserviceversion.yaml"):
		case strings.HasSuffix(file, ".service.yaml"):
			var service corev1.Service
			err = yaml.Unmarshal(files[file], &service)
			service.ObjectMeta = p.meta(operatorPart, p.Namespace, service.Name)
			objects = append(objects, newObject(services, &service))
		case strings.HasSuffix(file, ".clusterrole.yaml"):
			var role rbacv1.ClusterRole
			err = yaml.Unmarshal(files[file], &role)
			role.ObjectMeta = p.meta(operatorPart, "", role.Name)
			objects = append(objects, newObject(clusterRoles, &role))
		default:
			return nil, fmt.Errorf("%s has %s, which this tool cannot install without OLM: upgrade agones-olm", b.CSV.Name, file)
		}
		if err != nil {
			return nil, fmt.Errorf("%s of %s: %w", file, b.CSV.Name, err)
		}
	}
	return objects, nil
}

// binding is a ClusterRoleBinding if meta has no namespace.
func binding(meta metav1.ObjectMeta, roleAPI api, role, namespace string, accounts ...string) object {
	b := &rbacv1.RoleBinding{ObjectMeta: meta, RoleRef: rbacv1.RoleRef{APIGroup: rbacGroup, Kind: roleAPI.kind, Name: role}}
	for _, account := range accounts {
		b.Subjects = append(b.Subjects, rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: account})
	}
	if meta.Namespace == "" {
		return newObject(clusterRoleBindings, b)
	}
	return newObject(roleBindings, b)
}

// manifestRoute does OLM's work itself.
type manifestRoute struct{ *installer }

func (manifestRoute) prepare(context.Context) error { return nil }
func (manifestRoute) finish(context.Context) error  { return nil }

func (m manifestRoute) move(ctx context.Context, v version.Version) (err error) {
	b := m.bundle
	if v != m.target {
		if b, err = m.offer.Bundle(ctx, v); err != nil {
			return err
		}
	}
	objects, err := m.manifests(v, b)
	if err != nil {
		return err
	}
	last := len(objects) - 1
	if err := m.apply(ctx, objects[:last]...); err != nil {
		return err
	}
	// The operator exits if its kind is not served when it starts.
	err = m.await(ctx, "the CRDs", func() error {
		served, err := m.serves(ctx, ownAPI(m.Config))
		if err == nil && !served {
			return fmt.Errorf("%s is not served yet", ownAPI(m.Config).GroupResource())
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := m.apply(ctx, objects[last]); err != nil {
		return err
	}
	m.Say(fmt.Sprintf("Applied the CRDs, rights and Deployment of %s", v))
	return m.running(ctx, v)
}

func (m manifestRoute) running(ctx context.Context, _ version.Version) error {
	return m.await(ctx, "the operator", func() error { return m.operatorRolledOut(ctx, m.Config, m.Namespace) })
}
