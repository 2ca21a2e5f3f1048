package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/distribution/reference"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
)

func checkDeployments(b *bundle) []Finding {
	if len(b.deployments()) == 0 {
		return []Finding{b.at(deploymentsPath).errorf("the CSV has no Deployment, so nothing would run").remedy("Add the operator's Deployment to %s.", deploymentsPath)}
	}
	var found []Finding
	if strategy := b.csv.Spec.InstallStrategy.StrategyName; strategy != v1alpha1.InstallStrategyNameDeployment {
		found = append(found, b.at("spec.install.strategy").errorf("OLM knows no install strategy %q", strategy).remedy("Set spec.install.strategy to deployment."))
	}
	names := map[string]bool{}
	for i, d := range b.deployments() {
		path := fmt.Sprintf("%s[%d]", deploymentsPath, i)
		if names[d.Name] || len(validation.IsDNS1123Subdomain(d.Name)) > 0 {
			found = append(found, b.at("%s.name", path).errorf("the Deployment's name %q is invalid or taken", d.Name).remedy(nameRemedy))
		}
		names[d.Name] = true
		if fault := selectorFault(d); fault != "" {
			found = append(found, b.at("%s.spec.selector", path).errorf("the selector of Deployment %s %s", d.Name, fault).
				remedy("Give selector.matchLabels the labels of template.metadata."))
		}
		found = append(found, podFaults(b, path+".spec.template.spec", d)...)
	}
	for i, webhook := range b.csv.Spec.WebhookDefinitions {
		if !names[webhook.DeploymentName] {
			found = append(found, b.at("spec.webhookdefinitions[%d].deploymentName", i).errorf("webhook %s names the Deployment %q, which the CSV lacks", webhook.GenerateName, webhook.DeploymentName))
		}
	}
	return found
}

const nameRemedy = "Give it a name of its own, in lower-case letters, digits and dashes."

func selectorFault(d v1alpha1.StrategyDeploymentSpec) string {
	selector, err := metav1.LabelSelectorAsSelector(d.Spec.Selector)
	switch {
	case err != nil:
		return "is invalid: " + err.Error()
	case d.Spec.Selector == nil || selector.Empty():
		return "is missing or empty"
	case !selector.Matches(labels.Set(d.Spec.Template.Labels)):
		return fmt.Sprintf("(%s) does not match the labels of its pods (%s)", selector, labels.Set(d.Spec.Template.Labels))
	}
	return ""
}

func podFaults(b *bundle, path string, d v1alpha1.StrategyDeploymentSpec) []Finding {
	pod := d.Spec.Template.Spec
	if len(pod.Containers) == 0 {
		return []Finding{b.at("%s.containers", path).errorf("Deployment %s has no container", d.Name).remedy("Add a container with the operator's image.")}
	}
	var found []Finding
	names := map[string]bool{}
	check := func(list string, containers []corev1.Container) {
		for i, container := range containers {
			if names[container.Name] || len(validation.IsDNS1123Label(container.Name)) > 0 {
				found = append(found, b.at("%s.%s[%d].name", path, list, i).errorf("the container's name %q is invalid or taken", container.Name).remedy(nameRemedy))
			}
			names[container.Name] = true
			at := b.at("%s.%s[%d].image", path, list, i)
			if container.Image == "" {
				found = append(found, at.errorf("container %s of Deployment %s has no image", container.Name, d.Name).remedy(imageRemedy))
			} else if _, err := reference.ParseNormalizedNamed(container.Image); err != nil {
				found = append(found, at.errorf("container %s has the invalid image %q: %v", container.Name, container.Image, err).remedy(imageRemedy))
			}
		}
	}
	check("initContainers", pod.InitContainers)
	check("containers", pod.Containers)
	return found
}

func checkServiceAccounts(b *bundle) []Finding {
	// Every namespace has the account default. OLM creates those that the CSV's permissions name.
	exists, empowered := map[string]bool{"default": true}, boundAccounts(b)
	var found []Finding
	install := b.csv.Spec.InstallStrategy.StrategySpec
	for list, permissions := range map[string][]v1alpha1.StrategyDeploymentPermissions{"permissions": install.Permissions, "clusterPermissions": install.ClusterPermissions} {
		for i, permission := range permissions {
			account := cmp.Or(permission.ServiceAccountName, "default")
			exists[account], empowered[account] = true, empowered[account] || len(permission.Rules) > 0
			for j, policy := range permission.Rules {
				if fault := policyFault(policy, list == "permissions"); fault != "" {
					found = append(found, b.at("spec.install.spec.%s[%d].rules[%d]", list, i, j).errorf("the API server refuses this rule for %s: %s", account, fault).
						remedy(`Give verbs, with either apiGroups ("" is the core group) and resources or, in clusterPermissions, nonResourceURLs.`))
				}
			}
		}
	}
	accounts := make([]string, len(b.deployments()))
	for i, d := range b.deployments() {
		accounts[i] = cmp.Or(d.Spec.Template.Spec.ServiceAccountName, d.Spec.Template.Spec.DeprecatedServiceAccount, "default")
	}
	// A console plugin or the like may run beside the operator, and need no permissions.
	anyEmpowered := slices.ContainsFunc(accounts, func(account string) bool { return empowered[account] })
	for i, account := range accounts {
		at, name := b.at("%s[%d].spec.template.spec.serviceAccountName", deploymentsPath, i), b.deployments()[i].Name
		if !exists[account] && b.object("ServiceAccount", account) == nil {
			found = append(found, at.errorf("Deployment %s runs as ServiceAccount %s, which has no permissions and which nothing creates", name, account))
		} else if !anyEmpowered {
			found = append(found, at.errorf("Deployment %s runs as ServiceAccount %s, which has no permissions", name, account))
		}
	}
	return found
}

// boundAccounts returns the ServiceAccounts that the bundle's own bindings give a role.
func boundAccounts(b *bundle) map[string]bool {
	bound := map[string]bool{}
	for _, f := range b.objects() {
		var binding rbacv1.RoleBinding
		if !strings.HasSuffix(f.object.GetKind(), "RoleBinding") || runtime.DefaultUnstructuredConverter.FromUnstructured(f.object.Object, &binding) != nil {
			continue
		}
		for _, subject := range binding.Subjects {
			bound[subject.Name] = bound[subject.Name] || subject.Kind == rbacv1.ServiceAccountKind
		}
	}
	return bound
}

func policyFault(policy rbacv1.PolicyRule, namespaced bool) string {
	forURLs := len(policy.NonResourceURLs) > 0
	switch {
	case len(policy.Verbs) == 0:
		return "it has no verbs"
	case forURLs && namespaced:
		return "a Role cannot grant nonResourceURLs"
	case forURLs && len(policy.APIGroups)+len(policy.Resources)+len(policy.ResourceNames) > 0:
		return "it mixes resources and nonResourceURLs"
	case !forURLs && (len(policy.APIGroups) == 0 || len(policy.Resources) == 0):
		return "it lacks apiGroups or resources"
	}
	return ""
}
