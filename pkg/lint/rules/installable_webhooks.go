package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/agones-operator/agones-olm/pkg/lint/apiserver"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

// webhook is one of the CSV's webhookdefinitions.
type webhook struct {
	v1alpha1.WebhookDescription
	bundle *load.Bundle
	index  int
}

var webhookFieldsInCSV = map[string]string{
	"name":         "generateName",
	"service.path": "webhookPath",
	"service.port": "containerPort",
}

func (w webhook) at(format string, args ...any) finding.Place {
	return w.bundle.At("spec.webhookdefinitions[%d].%s", w.index, fmt.Sprintf(format, args...))
}

func checkWebhooks(b *load.Bundle) []finding.Finding {
	found := derivedServiceFaults(b)
	named := map[string]bool{}
	for i, description := range b.CSV.Spec.WebhookDefinitions {
		w := webhook{WebhookDescription: description, bundle: b, index: i}
		w.ContainerPort = servicePort(w.ContainerPort)

		if named[w.GenerateName] {
			found = append(found, w.at("generateName").Errorf("OLM refuses a second webhook named %q", w.GenerateName))
		}
		named[w.GenerateName] = true

		found = slices.Concat(found, w.deploymentFaults(), w.forbiddenRules())
		if w.Type == v1alpha1.ConversionWebhook {
			found = append(found, w.conversionFaults()...)
		} else {
			found = append(found, w.admissionFaults()...)
		}
	}
	return found
}

// deploymentFaults finds what OLM shows only as "calculated deployment install is bad".
func (w webhook) deploymentFaults() []finding.Finding {
	if hasDeployment(w.bundle, w.DeploymentName) {
		return nil
	}
	const message = "webhook %s names the Deployment %q, which the CSV lacks, so OLM installs it again without end"
	return []finding.Finding{w.at("deploymentName").Errorf(message, w.GenerateName, w.DeploymentName)}
}

// derivedServiceFaults is about the Services that OLM names after Deployments.
func derivedServiceFaults(b *load.Bundle) []finding.Finding {
	const remedy = "Give the Deployment a name of at most 55 characters, with no dot, and its webhooks one targetPort for each containerPort."

	var found []finding.Finding
	for _, d := range deploymentsOf(b) {
		service := olmService(b.CSV, d.Name)
		if service == nil {
			continue
		}
		for _, err := range serviceRefusals(b, service) {
			at := b.At("spec.webhookdefinitions")
			if err.Field == "metadata.name" {
				at = d.at("name")
			}
			what := fmt.Sprintf("Service %s, which OLM makes for Deployment %s", service.Name, d.Name)
			found = append(found, refusal(at, what, err).WithRemedy(remedy))
		}
	}
	return found
}

func (w webhook) forbiddenRules() []finding.Finding {
	var found []finding.Finding
	for i, rule := range w.Rules {
		if what := forbiddenByOLM(rule.Rule); what != "" {
			found = append(found, w.at("rules[%d].apiGroups", i).Errorf("OLM refuses webhook %s, whose rules cover %s", w.GenerateName, what).
				WithRemedy("Name the API groups that the operator acts on, and none of OLM's."))
		}
	}
	return found
}

func forbiddenByOLM(rule admissionv1.Rule) string {
	coversWebhooks := slices.ContainsFunc(rule.Resources, func(resource string) bool {
		return resource == "*" || resource == "MutatingWebhookConfiguration" || resource == "ValidatingWebhookConfiguration"
	})

	switch {
	case slices.Contains(rule.APIGroups, "*"):
		return "every API group"
	case slices.Contains(rule.APIGroups, v1alpha1.GroupName):
		return "OLM's own API group"
	case slices.Contains(rule.APIGroups, admissionv1.GroupName) && coversWebhooks:
		return "webhook configurations"
	}
	return ""
}

func (w webhook) admissionFaults() []finding.Finding {
	hook := w.GetMutatingWebhook(load.Namespace, nil, nil)
	if w.Type != v1alpha1.MutatingAdmissionWebhook {
		hook.ReinvocationPolicy = nil
	}

	refusals := apiserver.Webhook(hook)
	if len(w.GenerateName) > content.LabelValueMaxLength {
		// OLM makes a label of it.
		refusals = append(refusals, field.TooLong(field.NewPath("name"), w.GenerateName, content.LabelValueMaxLength))
	}
	return w.word(refusals)
}

func (w webhook) conversionFaults() []finding.Finding {
	service := w.GetMutatingWebhook(load.Namespace, nil, nil).ClientConfig.Service
	found := w.word(apiserver.WebhookClient(service, w.AdmissionReviewVersions))

	if !onlyAllNamespaces(w.bundle.CSV.Spec.InstallModes) {
		const message = "OLM refuses conversion webhook %s, because the CSV does not support AllNamespaces alone"
		found = append(found, w.bundle.At("spec.installModes").Errorf(message, w.GenerateName))
	}
	if len(w.ConversionCRDs) == 0 {
		found = append(found, w.at("conversionCRDs").Errorf("conversion webhook %s names no CRD", w.GenerateName))
	}
	for i, name := range w.ConversionCRDs {
		if !slices.ContainsFunc(w.bundle.Owned(), func(owned v1alpha1.CRDDescription) bool { return owned.Name == name }) {
			found = append(found, w.at("conversionCRDs[%d]", i).Errorf("webhook %s converts %q, which the CSV does not own", w.GenerateName, name))
		}
	}
	return found
}

func onlyAllNamespaces(modes []v1alpha1.InstallMode) bool {
	all := v1alpha1.InstallMode{Type: v1alpha1.InstallModeTypeAllNamespaces, Supported: true}
	hasOther := slices.ContainsFunc(modes, func(mode v1alpha1.InstallMode) bool { return mode.Supported && mode != all })
	return slices.Contains(modes, all) && !hasOther
}

// word gives the server's refusals the names that their fields have in a CSV.
func (w webhook) word(refusals field.ErrorList) []finding.Finding {
	var found []finding.Finding
	for _, err := range refusals {
		// csv-accepted has reported a list that is absent altogether.
		if strings.HasPrefix(err.Field, "admissionReviewVersions") && w.AdmissionReviewVersions == nil {
			continue
		}
		err.Field = cmp.Or(webhookFieldsInCSV[err.Field], err.Field)
		found = append(found, refusal(w.at("%s", err.Field), "webhook "+w.GenerateName, err))
	}
	return found
}
