package rules

import (
	"slices"

	"github.com/blang/semver/v4"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/agones-operator/agones-olm/pkg/lint/apiserver"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

func checkObjectsAccepted(b *load.Bundle) []finding.Finding {
	var found []finding.Finding
	for _, f := range b.Objects() {
		what := f.Object.GetKind() + " " + f.Object.GetName()
		if needed, written := f.NeededAPIVersion(), f.Object.GetAPIVersion(); needed != "" && written != needed {
			found = append(found, f.At("apiVersion").Errorf("%s is of %q, which no current API server serves", what, written).
				WithRemedy("Convert it to %s.", needed))
		}
		for _, err := range objectRefusals(b, f) {
			found = append(found, refusal(f.At("%s", err.Field), what, err))
		}
	}
	return found
}

func objectRefusals(b *load.Bundle, f *load.File) field.ErrorList {
	if !f.IsBuiltIn() {
		object := f.Object.DeepCopy()
		object.SetNamespace(load.Namespace)
		return apiserver.Metadata(object)
	}

	switch object := f.Typed.(type) {
	case nil:
		return nil // other rules are about CRDs, the CSV, and what cannot be decoded
	case *corev1.Service:
		return serviceRefusals(b, object)
	default:
		return apiserver.Create(object)
	}
}

// digitsFirstSince is the Kubernetes from which a Service's name may start with a digit.
var digitsFirstSince = semver.Version{Major: 1, Minor: 36}

func serviceRefusals(b *load.Bundle, service *corev1.Service) field.ErrorList {
	refusals := apiserver.Create(service)
	nameRefused := slices.ContainsFunc(refusals, func(err *field.Error) bool { return err.Field == "metadata.name" })
	oldest, _ := semver.ParseTolerant(b.CSV.Spec.MinKubeVersion) // without one, any cluster will do

	if !nameRefused && oldest.LT(digitsFirstSince) && len(validation.IsDNS1035Label(service.Name)) > 0 {
		const reason = "must start with a letter before Kubernetes 1.36"
		refusals = append(refusals, field.Invalid(field.NewPath("metadata", "name"), service.Name, reason))
	}
	return refusals
}
