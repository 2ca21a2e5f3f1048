package rules

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

// checkWebhooksReached finds the webhooks that OLM installs without complaint, and that the API server then cannot call.
func checkWebhooksReached(b *load.Bundle) []finding.Finding {
	var found []finding.Finding
	for _, c := range b.CRDs {
		found = append(found, unwiredConversion(b, c)...)
	}
	for _, d := range deploymentsOf(b) {
		for i, description := range b.CSV.Spec.WebhookDefinitions {
			if description.DeploymentName == d.Name {
				found = append(found, webhook{WebhookDescription: description, bundle: b, index: i}.portFaults(d)...)
			}
		}
	}
	return found
}

func unwiredConversion(b *load.Bundle, c *load.CRD) []finding.Finding {
	conversion := c.Spec.Conversion
	callsService := conversion != nil && conversion.WebhookClientConfig != nil && conversion.WebhookClientConfig.Service != nil
	isWired := slices.ContainsFunc(b.CSV.Spec.WebhookDefinitions, func(w v1alpha1.WebhookDescription) bool {
		return w.Type == v1alpha1.ConversionWebhook && slices.Contains(w.ConversionCRDs, c.Name)
	})
	if !callsService || isWired {
		return nil
	}

	const unwired = "CRD %s converts by a webhook that no ConversionWebhook definition wires, so OLM gives it no Service and no CA"
	at := c.Source.At("spec.conversion")
	isCalled := slices.ContainsFunc(c.Spec.Versions, func(v apiextensions.CustomResourceDefinitionVersion) bool { return v.Served && !v.Storage })
	if isCalled && !mayGetCA(b, c) {
		return []finding.Finding{at.Errorf(unwired+", and only its stored version works", c.Name)}
	}
	return []finding.Finding{at.Warnf(unwired, c.Name)}
}

// mayGetCA reports whether a CRD has a CA, asks cert-manager or OpenShift for one, or can be given one by the operator.
func mayGetCA(b *load.Bundle, c *load.CRD) bool {
	for key := range c.Annotations {
		if strings.Contains(key, "/inject-ca") {
			return true
		}
	}
	canWrite := slices.ContainsFunc(b.Deployments(), func(d v1alpha1.StrategyDeploymentSpec) bool {
		return hasClusterPermission(b, accountOf(d), apiextensions.GroupName, "customresourcedefinitions", "update", "patch")
	})
	// Kubebuilder's placeholder is a line break.
	return canWrite || len(bytes.TrimSpace(c.Spec.Conversion.WebhookClientConfig.CABundle)) > 0
}

// controllerRuntimePort is where most operators serve their webhooks.
const controllerRuntimePort = 9443

// portFaults allows for a pod that listens on a port without declaring it.
func (w webhook) portFaults(d deployment) []finding.Finding {
	target := *cmp.Or(w.TargetPort, new(intstr.FromInt32(servicePort(w.ContainerPort))))

	var likely []string
	for _, c := range d.containers() {
		for _, port := range c.Ports {
			if isPort(port, target) {
				return nil
			}
			if port.ContainerPort == controllerRuntimePort || strings.Contains(port.Name, "webhook") {
				likely = append(likely, strconv.Itoa(int(port.ContainerPort)))
			}
		}
	}

	at := w.at("targetPort")
	switch {
	case target.Type == intstr.String && target.StrVal != "":
		return []finding.Finding{at.Errorf("webhook %s is sent to the port named %q, which no container of Deployment %s has", w.GenerateName, target.StrVal, d.Name).
			WithRemedy("Give a container's port that name, or set targetPort to a number.")}
	case len(likely) > 0:
		return []finding.Finding{at.Warnf("webhook %s is sent to port %s, which Deployment %s does not declare, though it declares %s", w.GenerateName, &target, d.Name, likely[0]).
			WithRemedy("Set targetPort to the port that the pod listens on. Despite its name, containerPort is the Service's.")}
	}
	return nil
}

func isPort(port corev1.ContainerPort, target intstr.IntOrString) bool {
	if target.Type == intstr.String {
		return port.Name == target.StrVal
	}
	return port.ContainerPort == target.IntVal
}
