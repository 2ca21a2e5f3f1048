package apiserver

import (
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/util/webhook"
)

// The server's own validation of webhooks imports its admission plugins, and with them an informer for every API.
// That would lengthen a first build by a third, so this file states the same demands.

// Webhook returns why the server would refuse an admission webhook. A validating one has the same fields, less one.
func Webhook(hook admissionv1.MutatingWebhook) field.ErrorList {
	refusals := slices.Concat(
		validation.IsFullyQualifiedName(field.NewPath("name"), hook.Name),
		oneOf(field.NewPath("failurePolicy"), hook.FailurePolicy, admissionv1.Fail, admissionv1.Ignore),
		oneOf(field.NewPath("matchPolicy"), hook.MatchPolicy, admissionv1.Equivalent, admissionv1.Exact),
		oneOf(field.NewPath("sideEffects"), hook.SideEffects, admissionv1.SideEffectClassNone, admissionv1.SideEffectClassNoneOnDryRun),
		oneOf(field.NewPath("reinvocationPolicy"), hook.ReinvocationPolicy, admissionv1.IfNeededReinvocationPolicy, admissionv1.NeverReinvocationPolicy),
		metav1validation.ValidateLabelSelector(hook.ObjectSelector, metav1validation.LabelSelectorValidationOptions{}, field.NewPath("objectSelector")),
		WebhookClient(hook.ClientConfig.Service, hook.AdmissionReviewVersions),
	)

	if timeout := hook.TimeoutSeconds; timeout != nil && len(validation.IsInRange(int(*timeout), 1, 30)) > 0 {
		refusals = append(refusals, field.Invalid(field.NewPath("timeoutSeconds"), *timeout, "must be from 1 to 30"))
	}
	for i, rule := range hook.Rules {
		refusals = append(refusals, webhookRule(field.NewPath("rules").Index(i), rule)...)
	}
	return refusals
}

// WebhookClient checks how the server is to call a webhook, for admission or for conversion.
func WebhookClient(service *admissionv1.ServiceReference, reviewVersions []string) field.ErrorList {
	refusals := webhook.ValidateWebhookService(field.NewPath("service"), service.Namespace, service.Name, service.Path, *service.Port)

	path := field.NewPath("admissionReviewVersions")
	if !slices.Contains(reviewVersions, "v1") && !slices.Contains(reviewVersions, "v1beta1") {
		refusals = append(refusals, field.Required(path, "must include v1 or v1beta1"))
	}
	for i, version := range reviewVersions {
		if slices.Index(reviewVersions, version) < i {
			refusals = append(refusals, field.Duplicate(path.Index(i), version))
		}
		for _, fault := range validation.IsDNS1035Label(version) {
			refusals = append(refusals, field.Invalid(path.Index(i), version, fault))
		}
	}
	return refusals
}

func webhookRule(path *field.Path, rule admissionv1.RuleWithOperations) field.ErrorList {
	refusals := slices.Concat(
		someOrAll(path.Child("operations"), rule.Operations),
		someOrAll(path.Child("apiGroups"), rule.APIGroups),
		someOrAll(path.Child("apiVersions"), rule.APIVersions),
		webhookResources(path.Child("resources"), rule.Resources),
		oneOf(path.Child("scope"), rule.Scope, admissionv1.AllScopes, admissionv1.ClusterScope, admissionv1.NamespacedScope),
	)

	for i, operation := range rule.Operations {
		refusals = append(refusals, oneOf(path.Child("operations").Index(i), &operation,
			admissionv1.OperationAll, admissionv1.Connect, admissionv1.Create, admissionv1.Delete, admissionv1.Update)...)
	}
	if i := slices.Index(rule.APIVersions, ""); i >= 0 {
		refusals = append(refusals, field.Required(path.Child("apiVersions").Index(i), ""))
	}
	return refusals
}

// webhookResources refuses what a wildcard already covers. Like the server, it looks only for a wildcard that comes first.
func webhookResources(path *field.Path, resources []string) field.ErrorList {
	if len(resources) == 0 || slices.Contains(resources, "") {
		return field.ErrorList{field.Required(path, "")}
	}

	var refusals field.ErrorList
	for i, name := range resources {
		wildcards := []string{"*"}
		if resource, subresource, isSub := strings.Cut(name, "/"); isSub {
			wildcards = []string{resource + "/*", "*/" + subresource}
		} else if name == "*" {
			wildcards = nil
		}

		coveredEarlier := slices.ContainsFunc(resources[:i], func(earlier string) bool { return slices.Contains(wildcards, earlier) })
		allAmongOthers := name == "*/*" && len(resources) > 1
		if coveredEarlier || allAmongOthers {
			refusals = append(refusals, field.Invalid(path.Index(i), name, "overlaps another entry, by a wildcard"))
		}
	}
	return refusals
}

func someOrAll[T ~string](path *field.Path, values []T) field.ErrorList {
	switch {
	case len(values) == 0:
		return field.ErrorList{field.Required(path, "")}
	case len(values) > 1 && slices.Contains(values, "*"):
		return field.ErrorList{field.Invalid(path, values, "* must stand alone")}
	}
	return nil
}

// oneOf lets a field be absent.
func oneOf[T ~string](path *field.Path, value *T, allowed ...T) field.ErrorList {
	if value == nil || slices.Contains(allowed, *value) {
		return nil
	}
	return field.ErrorList{field.NotSupported(path, string(*value), allowed)}
}
