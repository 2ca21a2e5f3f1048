package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/manifests"
	apierrors "github.com/operator-framework/api/pkg/validation/errors"
	interfaces "github.com/operator-framework/api/pkg/validation/interfaces"
	crdv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdv1beta1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// ask runs one of operator-framework/api's validators, and gives each of its messages a place and a remedy.
func (b *bundle) ask(validator interfaces.Validator, options ...any) []Finding {
	var found []Finding
	for _, result := range validator.Validate(append(options, b.forValidators(), b.csv)...) {
		for _, err := range slices.Concat(result.Errors, result.Warnings) {
			severity := Warning
			if err.Level == apierrors.LevelError {
				severity = Error
			}
			message := b.reword(err)
			at, remedy := b.explain(message)
			found = append(found, at.finding(severity, "%s", message).remedy("%s", remedy))
		}
	}
	return found
}

// forValidators presents b as upstream's loader would. The validators read only the names of a CRD.
func (b *bundle) forValidators() *manifests.Bundle {
	size := b.packed()
	view := &manifests.Bundle{
		Name: b.csv.Name, Package: b.annotations[packageKey], CSV: b.csv,
		CompressedSize: size.manifests, Size: size.unpacked,
	}
	for _, f := range b.objects() {
		view.Objects = append(view.Objects, f.object)
	}
	for _, c := range b.crds {
		if c.v1beta1 {
			names := &crdv1beta1.CustomResourceDefinition{ObjectMeta: c.ObjectMeta}
			names.Spec.Group, names.Spec.Names.Kind = c.Spec.Group, c.Spec.Names.Kind
			for _, version := range c.Spec.Versions {
				names.Spec.Versions = append(names.Spec.Versions, crdv1beta1.CustomResourceDefinitionVersion{Name: version.Name})
			}
			view.V1beta1CRDs = append(view.V1beta1CRDs, names)
			continue
		}
		names := &crdv1.CustomResourceDefinition{ObjectMeta: c.ObjectMeta}
		names.Spec.Group, names.Spec.Names.Kind = c.Spec.Group, c.Spec.Names.Kind
		for _, version := range c.Spec.Versions {
			names.Spec.Versions = append(names.Spec.Versions, crdv1.CustomResourceDefinitionVersion{Name: version.Name})
		}
		view.V1CRDs = append(view.V1CRDs, names)
	}
	return view
}

// reword drops the level and the CSV's name from a message, since a finding has both, and adds what it leaves out.
func (b *bundle) reword(err apierrors.Error) string {
	message := strings.TrimPrefix(err.Detail, "("+b.csv.Name+") ")
	switch value := err.BadValue.(type) {
	case schema.GroupVersionKind:
		if !strings.Contains(message, value.String()) {
			message += ": " + value.String()
		}
	case error:
		if _, ours := b.examples(); ours != nil && b.csv.Annotations[examplesKey] != "" {
			return b.origin().failure(ours).Message
		}
		message = fmt.Sprintf("%s: %v", message, value)
	}
	if err.Field != "" {
		message += ": " + err.Field
	}
	// Upstream lists removed APIs in the order of a map.
	if head, list, ok := strings.Cut(message, "Migrate the API(s) for "); ok {
		kinds := strings.Split(strings.TrimSuffix(list, ")"), "),")
		slices.Sort(kinds)
		message = head + "Migrate the API(s) for " + strings.Join(kinds, "), ") + ")"
	}
	return message
}
