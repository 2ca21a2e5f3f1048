package rules

import (
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

// These checks find what works in one namespace or install mode, and not in another that the bundle offers.

func checkBindingSubjects(b *load.Bundle) []finding.Finding {
	const message = "%s %s names ServiceAccount %s in the namespace %s, so it grants nothing to an operator that is installed in any other"

	var found []finding.Finding
	for _, f := range b.Objects() {
		for i, subject := range subjectsOf(f) {
			isOwn := slices.ContainsFunc(b.Deployments(), func(d v1alpha1.StrategyDeploymentSpec) bool { return accountOf(d) == subject.Name })
			if isOwn && subject.Kind == rbacv1.ServiceAccountKind && subject.Namespace != "" {
				at := f.At("subjects[%d].namespace", i)
				found = append(found, at.Warnf(message, f.Object.GetKind(), f.Object.GetName(), subject.Name, subject.Namespace))
			}
		}
	}
	return found
}

// clusterResources are the built-in ones that no Role can grant, by their group. A Role does grant its own namespace.
var clusterResources = map[string][]string{
	"":                             {"nodes", "persistentvolumes"},
	"admissionregistration.k8s.io": {"mutatingwebhookconfigurations", "validatingwebhookconfigurations", "validatingadmissionpolicies", "validatingadmissionpolicybindings"},
	"apiextensions.k8s.io":         {"customresourcedefinitions"},
	"apiregistration.k8s.io":       {"apiservices"},
	"authentication.k8s.io":        {"tokenreviews"},
	"authorization.k8s.io":         {"subjectaccessreviews"},
	"certificates.k8s.io":          {"certificatesigningrequests"},
	"networking.k8s.io":            {"ingressclasses"},
	"node.k8s.io":                  {"runtimeclasses"},
	"rbac.authorization.k8s.io":    {"clusterroles", "clusterrolebindings"},
	"scheduling.k8s.io":            {"priorityclasses"},
	"storage.k8s.io":               {"csidrivers", "csinodes", "storageclasses", "volumeattachments"},
}

func checkPermissionScope(b *load.Bundle) []finding.Finding {
	// For all namespaces, OLM copies each Role to a ClusterRole.
	modes := modesOtherThan(b, v1alpha1.InstallModeTypeAllNamespaces)
	if len(modes) == 0 {
		return nil
	}

	var found []finding.Finding
	for i, permission := range b.CSV.Spec.InstallStrategy.StrategySpec.Permissions {
		for j, rule := range permission.Rules {
			if lost := lostInRole(b, permission.ServiceAccountName, rule); len(lost) > 0 {
				at := b.At("spec.install.spec.permissions[%d].rules[%d]", i, j)
				found = append(found, at.Warnf("in the mode %s this rule becomes a Role, which cannot grant %s", modes[0], strings.Join(lost, ", ")))
			}
		}
	}
	return found
}

// lostInRole returns the cluster-wide resources of a rule that no cluster permission gives the account.
func lostInRole(b *load.Bundle, account string, rule rbacv1.PolicyRule) []string {
	// A RoleBinding to a ClusterRole asks for this verb in its own namespace.
	if slices.Equal(rule.Verbs, []string{"bind"}) {
		return nil
	}

	var lost []string
	for _, group := range rule.APIGroups {
		for _, resource := range rule.Resources {
			if isClusterWide(b, group, resource) && !hasClusterPermission(b, account, group, resource) {
				lost = append(lost, resource)
			}
		}
	}
	return lost
}

func isClusterWide(b *load.Bundle, group, resource string) bool {
	plural, _, _ := strings.Cut(resource, "/")
	if c := b.CRD(plural + "." + group); c != nil {
		return c.Spec.Scope == apiextensions.ClusterScoped
	}
	return slices.Contains(clusterResources[group], plural)
}

// hasClusterPermission reports whether the account may use one of the verbs on a resource, or any verb if none is given.
func hasClusterPermission(b *load.Bundle, account, group, resource string, verbs ...string) bool {
	covers := func(list []string, item string) bool {
		return slices.Contains(list, item) || slices.Contains(list, "*")
	}

	for _, permission := range b.CSV.Spec.InstallStrategy.StrategySpec.ClusterPermissions {
		for _, rule := range permission.Rules {
			hasVerb := len(verbs) == 0 || slices.ContainsFunc(verbs, func(verb string) bool { return covers(rule.Verbs, verb) })
			if permission.ServiceAccountName == account && covers(rule.APIGroups, group) && covers(rule.Resources, resource) && hasVerb {
				return true
			}
		}
	}
	return false
}

func checkWatchNamespace(b *load.Bundle) []finding.Finding {
	const message = "the CSV supports the mode %s, but WATCH_NAMESPACE of container %s is always the operator's own namespace"
	modes := modesOtherThan(b, v1alpha1.InstallModeTypeOwnNamespace)
	// An operator that is configured in its own namespace, and acts in all, supports just those two modes.
	isSingleton := slices.Equal(modesOtherThan(b, v1alpha1.InstallModeTypeAllNamespaces), []v1alpha1.InstallModeType{v1alpha1.InstallModeTypeOwnNamespace})
	if len(modes) == 0 || isSingleton {
		return nil
	}

	var found []finding.Finding
	for _, d := range deploymentsOf(b) {
		for _, c := range d.containers() {
			for i, variable := range c.Env {
				source := variable.ValueFrom
				isOwn := source != nil && source.FieldRef != nil && source.FieldRef.FieldPath == "metadata.namespace"
				if isOwn && variable.Name == "WATCH_NAMESPACE" {
					found = append(found, d.at("%s.env[%d]", c.path, i).Warnf(message, modes[0], c.Name))
				}
			}
		}
	}
	return found
}

// modesOtherThan returns the rest of the install modes that the CSV supports.
func modesOtherThan(b *load.Bundle, except v1alpha1.InstallModeType) []v1alpha1.InstallModeType {
	var modes []v1alpha1.InstallModeType
	for _, mode := range b.CSV.Spec.InstallModes {
		if mode.Supported && mode.Type != except {
			modes = append(modes, mode.Type)
		}
	}
	return modes
}
