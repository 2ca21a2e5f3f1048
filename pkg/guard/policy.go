// Package guard describes what keeps an everyday command, given by mistake, from destroying a release or its users' objects.
package guard

import (
	"fmt"
	"strconv"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// AllowDeletion is the annotation that lets a guarded CRD or namespace be deleted.
	AllowDeletion = "agones-olm/allow-deletion"
	// RevisionLabel repeats the number of a revision that the operator has stored. Helm copies it into its own next one,
	// where it no longer matches.
	RevisionLabel = "agones-olm/revision"
	// KeptLabel names the chart on an object that has outlived its release, because users' pods still need it.
	KeptLabel = "agones-olm/kept-from"
)

// Policy is the admission policy of one operator. It and its binding have the Name.
type Policy struct {
	Name string
	// Kind is that of the operator's resource.
	Kind string
	// CRDs are the chart's and the operator's own.
	CRDs []string
	// Namespaces are those that hold a release.
	Namespaces []string
}

// Definition returns the ValidatingAdmissionPolicy.
func (p Policy) Definition() *admissionv1.ValidatingAdmissionPolicy {
	constraints := &admissionv1.MatchResources{ResourceRules: []admissionv1.NamedRuleWithOperations{
		on(admissionv1.Delete, "apiextensions.k8s.io", "customresourcedefinitions"),
	}}
	if len(p.Namespaces) > 0 {
		constraints.ResourceRules = append(constraints.ResourceRules, on(admissionv1.Delete, "", "namespaces"), on(admissionv1.Create, "", "secrets"))
		// A CRD is in no namespace, and so passes any selector.
		constraints.NamespaceSelector = &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
			{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpIn, Values: p.Namespaces},
		}}
	}

	return &admissionv1.ValidatingAdmissionPolicy{
		TypeMeta:   typeOf("ValidatingAdmissionPolicy"),
		ObjectMeta: metav1.ObjectMeta{Name: p.Name},
		Spec: admissionv1.ValidatingAdmissionPolicySpec{
			// A fault of the policy's own must not stop the cluster.
			FailurePolicy:    new(admissionv1.Ignore),
			MatchConstraints: constraints,
			Validations:      p.validations(),
		},
	}
}

func (p Policy) validations() []admissionv1.Validation {
	var crds []string
	for _, name := range p.CRDs {
		crds = append(crds, strconv.Quote(name))
	}
	allowed := fmt.Sprintf("has(oldObject.metadata.annotations) && %q in oldObject.metadata.annotations", AllowDeletion)
	forced := fmt.Sprintf("To delete it all the same, annotate it with %s=true", AllowDeletion)

	return []admissionv1.Validation{
		refuse("customresourcedefinitions", fmt.Sprintf("!(oldObject.metadata.name in [%s]) || %s", strings.Join(crds, ", "), allowed),
			"every object of this kind would go with it. "+forced),
		refuse("namespaces", allowed,
			fmt.Sprintf("its webhooks and permissions would stay behind. Delete the %s resource in it first. %s", p.Kind, forced)),
		refuse("secrets", fmt.Sprintf("!has(object.metadata.labels) || !(%q in object.metadata.labels) || object.metadata.labels[%[1]q] == object.metadata.labels.version", RevisionLabel),
			fmt.Sprintf("an operator manages this Helm release. Edit its %s resource instead", p.Kind)),
	}
}

// Binding returns the ValidatingAdmissionPolicyBinding, which puts the policy in force.
func (p Policy) Binding() *admissionv1.ValidatingAdmissionPolicyBinding {
	return &admissionv1.ValidatingAdmissionPolicyBinding{
		TypeMeta:   typeOf("ValidatingAdmissionPolicyBinding"),
		ObjectMeta: metav1.ObjectMeta{Name: p.Name},
		Spec:       admissionv1.ValidatingAdmissionPolicyBindingSpec{PolicyName: p.Name, ValidationActions: []admissionv1.ValidationAction{admissionv1.Deny}},
	}
}

func refuse(resource, unless, message string) admissionv1.Validation {
	return admissionv1.Validation{
		Expression: fmt.Sprintf("request.resource.resource != %q || %s", resource, unless),
		Message:    message,
		Reason:     new(metav1.StatusReasonForbidden),
	}
}

func on(operation admissionv1.OperationType, group, resource string) admissionv1.NamedRuleWithOperations {
	return admissionv1.NamedRuleWithOperations{RuleWithOperations: admissionv1.RuleWithOperations{
		Operations: []admissionv1.OperationType{operation},
		Rule:       admissionv1.Rule{APIGroups: []string{group}, APIVersions: []string{"*"}, Resources: []string{resource}},
	}}
}

func typeOf(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: admissionv1.SchemeGroupVersion.String(), Kind: kind}
}
