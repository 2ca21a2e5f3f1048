package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/pkg/lint/apiserver"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

// defaultAccount exists in every namespace.
const defaultAccount = "default"

func checkServiceAccounts(b *load.Bundle) []finding.Finding {
	install := b.CSV.Spec.InstallStrategy.StrategySpec
	return slices.Concat(
		permissionFaults(b, "permissions", install.Permissions),
		permissionFaults(b, "clusterPermissions", install.ClusterPermissions),
		accountFaults(b),
	)
}

// permissionFaults is about the account and the role that OLM makes for each entry.
func permissionFaults(b *load.Bundle, field string, permissions []v1alpha1.StrategyDeploymentPermissions) []finding.Finding {
	const remedy = `Give verbs, with either apiGroups ("" is the core group) and resources or, in clusterPermissions, nonResourceURLs.`

	var found []finding.Finding
	for i, permission := range permissions {
		path := fmt.Sprintf("spec.install.spec.%s[%d]", field, i)
		name := permission.ServiceAccountName

		account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: load.Namespace}}
		for _, err := range apiserver.Create(account) {
			found = append(found, refusal(b.At("%s.serviceAccountName", path), "ServiceAccount "+name, err).
				WithRemedy("Name the account in lower-case letters, digits and dashes."))
		}

		var role apiserver.Object = &rbacv1.ClusterRole{Rules: permission.Rules}
		if field == "permissions" {
			role = &rbacv1.Role{ObjectMeta: metav1.ObjectMeta{Namespace: load.Namespace}, Rules: permission.Rules}
		}
		role.SetName("generated")
		for _, err := range apiserver.Create(role) {
			found = append(found, refusal(b.At("%s.%s", path, err.Field), "the "+field+" of "+name, err).WithRemedy(remedy))
		}
	}
	return found
}

func accountFaults(b *load.Bundle) []finding.Finding {
	// OLM creates the accounts that the CSV's permissions name.
	created := map[string]bool{defaultAccount: true}
	empowered := boundAccounts(b)
	install := b.CSV.Spec.InstallStrategy.StrategySpec
	for _, permission := range slices.Concat(install.Permissions, install.ClusterPermissions) {
		account := permission.ServiceAccountName
		created[account] = true
		if len(permission.Rules) > 0 {
			empowered[account] = true
		}
	}

	// A console plugin or the like may run beside the operator, and need no permissions.
	anyEmpowered := slices.ContainsFunc(b.Deployments(), func(d v1alpha1.StrategyDeploymentSpec) bool {
		return empowered[accountOf(d)]
	})

	var found []finding.Finding
	for i, d := range b.Deployments() {
		const powerless = "Deployment %s runs as ServiceAccount %s, which has no permissions"
		account := accountOf(d)
		exists := created[account] || b.Object("ServiceAccount", account) != nil
		at := b.At("%s[%d].spec.template.spec.serviceAccountName", load.DeploymentsPath, i)

		switch {
		case !exists:
			found = append(found, at.Errorf(powerless+" and which nothing creates", d.Name, account))
		case !anyEmpowered:
			found = append(found, at.Warnf(powerless, d.Name, account))
		}
	}
	return found
}

func accountOf(d v1alpha1.StrategyDeploymentSpec) string {
	pod := d.Spec.Template.Spec
	return cmp.Or(pod.ServiceAccountName, pod.DeprecatedServiceAccount, defaultAccount)
}

// boundAccounts returns the ServiceAccounts that the bundle's own bindings give a role.
func boundAccounts(b *load.Bundle) map[string]bool {
	bound := map[string]bool{}
	for _, f := range b.Objects() {
		for _, subject := range subjectsOf(f) {
			if subject.Kind == rbacv1.ServiceAccountKind {
				bound[subject.Name] = true
			}
		}
	}
	return bound
}

// subjectsOf returns nothing for a file that holds no binding.
func subjectsOf(f *load.File) []rbacv1.Subject {
	switch binding := f.Typed.(type) {
	case *rbacv1.RoleBinding:
		return binding.Subjects
	case *rbacv1.ClusterRoleBinding:
		return binding.Subjects
	}
	return nil
}
