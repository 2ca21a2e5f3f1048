package installable

import (
	"cmp"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/agones-operator/agones-olm/pkg/internal/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/internal/lint/load"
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

func permissionFaults(b *load.Bundle, field string, permissions []v1alpha1.StrategyDeploymentPermissions) []finding.Finding {
	const remedy = `Give verbs, with either apiGroups ("" is the core group) and resources or, in clusterPermissions, nonResourceURLs.`
	namespaced := field == "permissions"

	var found []finding.Finding
	for i, permission := range permissions {
		account := cmp.Or(permission.ServiceAccountName, defaultAccount)
		for j, policy := range permission.Rules {
			if fault := policyFault(policy, namespaced); fault != "" {
				at := b.At("spec.install.spec.%s[%d].rules[%d]", field, i, j)
				found = append(found, at.Errorf("the API server refuses this rule for %s: %s", account, fault).WithRemedy(remedy))
			}
		}
	}
	return found
}

func policyFault(policy rbacv1.PolicyRule, namespaced bool) string {
	forURLs := len(policy.NonResourceURLs) > 0
	forResources := len(policy.APIGroups) > 0 && len(policy.Resources) > 0
	mentionsResources := len(policy.APIGroups)+len(policy.Resources)+len(policy.ResourceNames) > 0

	switch {
	case len(policy.Verbs) == 0:
		return "it has no verbs"
	case forURLs && namespaced:
		return "a Role cannot grant nonResourceURLs"
	case forURLs && mentionsResources:
		return "it mixes resources and nonResourceURLs"
	case !forURLs && !forResources:
		return "it lacks apiGroups or resources"
	}
	return ""
}

func accountFaults(b *load.Bundle) []finding.Finding {
	// OLM creates the accounts that the CSV's permissions name.
	created := map[string]bool{defaultAccount: true}
	empowered := boundAccounts(b)
	install := b.CSV.Spec.InstallStrategy.StrategySpec
	for _, permission := range slices.Concat(install.Permissions, install.ClusterPermissions) {
		account := cmp.Or(permission.ServiceAccountName, defaultAccount)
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
			found = append(found, at.Errorf(powerless, d.Name, account))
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
		if !strings.HasSuffix(f.Object.GetKind(), "RoleBinding") {
			continue
		}
		var binding rbacv1.RoleBinding
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(f.Object.Object, &binding); err != nil {
			continue // read-as-written reports it
		}

		for _, subject := range binding.Subjects {
			if subject.Kind == rbacv1.ServiceAccountKind {
				bound[subject.Name] = true
			}
		}
	}
	return bound
}
