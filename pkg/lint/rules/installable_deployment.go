package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/distribution/reference"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/agones-operator/agones-olm/pkg/lint/apiserver"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

// deployment is one of the CSV's, as OLM creates it.
type deployment struct {
	*appsv1.Deployment
	bundle *load.Bundle
	index  int
}

func deploymentsOf(b *load.Bundle) []deployment {
	var all []deployment
	for i, spec := range b.Deployments() {
		all = append(all, deployment{Deployment: olmDeployment(b.CSV, spec), bundle: b, index: i})
	}
	return all
}

var deploymentFieldsInCSV = strings.NewReplacer("metadata.name", "name", "metadata.labels", "label")

// at finds a field of the Deployment in the CSV.
func (d deployment) at(format string, args ...any) finding.Place {
	path := fmt.Sprintf(format, args...)
	if strings.HasPrefix(path, "metadata.") {
		path = deploymentFieldsInCSV.Replace(path)
	}
	return d.bundle.At("%s[%d].%s", load.DeploymentsPath, d.index, path)
}

// container is one of a pod's, with its path in the Deployment.
type container struct {
	corev1.Container
	path string
}

func (d deployment) containers() []container {
	var all []container
	for i, c := range d.Spec.Template.Spec.InitContainers {
		all = append(all, container{c, fmt.Sprintf("spec.template.spec.initContainers[%d]", i)})
	}
	for i, c := range d.Spec.Template.Spec.Containers {
		all = append(all, container{c, fmt.Sprintf("spec.template.spec.containers[%d]", i)})
	}
	return all
}

func hasDeployment(b *load.Bundle, name string) bool {
	return slices.ContainsFunc(b.Deployments(), func(d v1alpha1.StrategyDeploymentSpec) bool { return d.Name == name })
}

func checkDeployments(b *load.Bundle) []finding.Finding {
	var found []finding.Finding
	if len(b.Deployments()) == 0 {
		found = append(found, b.At(load.DeploymentsPath).Warnf("the CSV has no Deployment, so nothing would run").
			WithRemedy("Add the operator's Deployment to %s.", load.DeploymentsPath))
	}
	if strategy := b.CSV.Spec.InstallStrategy.StrategyName; strategy != v1alpha1.InstallStrategyNameDeployment {
		found = append(found, b.At("spec.install.strategy").Errorf("OLM knows no install strategy %q", strategy).
			WithRemedy("Set spec.install.strategy to deployment."))
	}

	named := map[string]bool{}
	for _, d := range deploymentsOf(b) {
		if named[d.Name] {
			found = append(found, d.at("name").Warnf("a second Deployment %s overwrites the first", d.Name).
				WithRemedy("Give it a name of its own."))
		}
		named[d.Name] = true

		if d.Spec.Paused {
			found = append(found, d.at("spec.paused").Errorf("Deployment %s is paused, so it never becomes available", d.Name))
		}
		found = slices.Concat(found, d.refusals(), d.imageFaults())
	}
	return found
}

func (d deployment) refusals() []finding.Finding {
	var found []finding.Finding
	mismatch := d.selectorFault()
	if mismatch != "" {
		found = append(found, d.at("spec.selector").Errorf("the selector of Deployment %s %s", d.Name, mismatch).
			WithRemedy("Give selector.matchLabels the labels of template.metadata."))
	}

	for _, err := range apiserver.Create(d.Deployment) {
		aboutSelector := err.Field == "spec.selector" || strings.Contains(err.Detail, "`selector`")
		if mismatch == "" || !aboutSelector {
			found = append(found, refusal(d.at("%s", err.Field), "Deployment "+d.Name, err))
		}
	}
	if len(found) > 0 {
		return found
	}

	// The server asks more of a pod than of its template.
	template := d.Spec.Template
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "pod", Namespace: d.Namespace, Labels: template.Labels, Annotations: template.Annotations},
		Spec:       template.Spec,
	}
	for _, err := range apiserver.Create(pod) {
		found = append(found, refusal(d.at("spec.template.%s", err.Field), "the pods of Deployment "+d.Name, err))
	}
	return found
}

// selectorFault says more plainly than the server what is wrong with a selector that is valid in itself.
func (d deployment) selectorFault() string {
	podLabels := labels.Set(d.Spec.Template.Labels)
	selector, err := metav1.LabelSelectorAsSelector(d.Spec.Selector)
	switch {
	case err != nil:
		return ""
	case d.Spec.Selector == nil || selector.Empty():
		return "is missing or empty"
	case !selector.Matches(podLabels):
		return fmt.Sprintf("(%s) does not match the labels of its pods (%s)", selector, podLabels)
	}
	return ""
}

// imageFaults are those that the server leaves to the kubelet.
func (d deployment) imageFaults() []finding.Finding {
	var found []finding.Finding
	for _, c := range d.containers() {
		if _, err := reference.ParseNormalizedNamed(c.Image); err != nil && c.Image != "" {
			found = append(found, d.at("%s.image", c.path).Errorf("container %s has the invalid image %q: %v", c.Name, c.Image, err).
				WithRemedy(ImageRemedy))
		}
	}
	return found
}
