package installable

import (
	"fmt"

	"github.com/distribution/reference"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/agones-operator/agones-olm/pkg/internal/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/internal/lint/load"
	"github.com/agones-operator/agones-olm/pkg/internal/lint/rule"
)

const nameRemedy = "Give it a name of its own, in lower-case letters, digits and dashes."

func checkDeployments(b *load.Bundle) []finding.Finding {
	if len(b.Deployments()) == 0 {
		fault := b.At(load.DeploymentsPath).Errorf("the CSV has no Deployment, so nothing would run")
		return []finding.Finding{fault.WithRemedy("Add the operator's Deployment to %s.", load.DeploymentsPath)}
	}

	var found []finding.Finding
	if strategy := b.CSV.Spec.InstallStrategy.StrategyName; strategy != v1alpha1.InstallStrategyNameDeployment {
		found = append(found, b.At("spec.install.strategy").Errorf("OLM knows no install strategy %q", strategy).
			WithRemedy("Set spec.install.strategy to deployment."))
	}

	names := map[string]bool{}
	for i, d := range b.Deployments() {
		path := fmt.Sprintf("%s[%d]", load.DeploymentsPath, i)
		if names[d.Name] || len(validation.IsDNS1123Subdomain(d.Name)) > 0 {
			found = append(found, b.At("%s.name", path).Errorf("the Deployment's name %q is invalid or taken", d.Name).
				WithRemedy(nameRemedy))
		}
		names[d.Name] = true

		if fault := selectorFault(d); fault != "" {
			found = append(found, b.At("%s.spec.selector", path).Errorf("the selector of Deployment %s %s", d.Name, fault).
				WithRemedy("Give selector.matchLabels the labels of template.metadata."))
		}
		found = append(found, podFaults(b, path+".spec.template.spec", d)...)
	}

	for i, hook := range b.CSV.Spec.WebhookDefinitions {
		if !names[hook.DeploymentName] {
			at := b.At("spec.webhookdefinitions[%d].deploymentName", i)
			found = append(found, at.Errorf("webhook %s names the Deployment %q, which the CSV lacks", hook.GenerateName, hook.DeploymentName))
		}
	}
	return found
}

func selectorFault(d v1alpha1.StrategyDeploymentSpec) string {
	podLabels := labels.Set(d.Spec.Template.Labels)
	selector, err := metav1.LabelSelectorAsSelector(d.Spec.Selector)
	switch {
	case err != nil:
		return "is invalid: " + err.Error()
	case d.Spec.Selector == nil || selector.Empty():
		return "is missing or empty"
	case !selector.Matches(podLabels):
		return fmt.Sprintf("(%s) does not match the labels of its pods (%s)", selector, podLabels)
	}
	return ""
}

func podFaults(b *load.Bundle, path string, d v1alpha1.StrategyDeploymentSpec) []finding.Finding {
	pod := d.Spec.Template.Spec
	if len(pod.Containers) == 0 {
		fault := b.At("%s.containers", path).Errorf("Deployment %s has no container", d.Name)
		return []finding.Finding{fault.WithRemedy("Add a container with the operator's image.")}
	}

	lists := []struct {
		field      string
		containers []corev1.Container
	}{
		{"initContainers", pod.InitContainers},
		{"containers", pod.Containers},
	}

	var found []finding.Finding
	names := map[string]bool{}
	for _, list := range lists {
		for i, container := range list.containers {
			if names[container.Name] || len(validation.IsDNS1123Label(container.Name)) > 0 {
				at := b.At("%s.%s[%d].name", path, list.field, i)
				found = append(found, at.Errorf("the container's name %q is invalid or taken", container.Name).WithRemedy(nameRemedy))
			}
			names[container.Name] = true

			if fault := imageFault(container, d.Name); fault != "" {
				at := b.At("%s.%s[%d].image", path, list.field, i)
				found = append(found, at.Errorf("container %s %s", container.Name, fault).WithRemedy(rule.ImageRemedy))
			}
		}
	}
	return found
}

func imageFault(container corev1.Container, deployment string) string {
	if container.Image == "" {
		return fmt.Sprintf("of Deployment %s has no image", deployment)
	}
	if _, err := reference.ParseNormalizedNamed(container.Image); err != nil {
		return fmt.Sprintf("has the invalid image %q: %v", container.Image, err)
	}
	return ""
}
