package rules

import (
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/agones-operator/agones-olm/pkg/lint/apiserver"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

// refusalsOnCreate leaves out the status, which the API server discards from a new CRD.
func refusalsOnCreate(c *load.CRD) field.ErrorList {
	return slices.DeleteFunc(slices.Clone(c.Refusals), func(err *field.Error) bool {
		return strings.HasPrefix(err.Field, "status")
	})
}

func checkCRDsAccepted(b *load.Bundle) []finding.Finding {
	var found []finding.Finding
	for _, c := range b.CRDs {
		if c.V1beta1 {
			at := c.Source.At("apiVersion")
			found = append(found, at.Errorf("CRD %s is apiextensions.k8s.io/v1beta1, which no API server since 1.22 serves", c.Name).
				WithRemedy("Convert it to apiextensions.k8s.io/v1."))
			continue
		}
		for _, err := range slices.Concat(apiserver.Unversioned(c), refusalsOnCreate(c)) {
			found = append(found, c.Refusal(err))
		}
	}
	return found
}

func checkExamplesValid(b *load.Bundle) []finding.Finding {
	examples, err := b.Examples()
	if err != nil {
		unparsable := b.Origin().Failure(err).WithRemedy(ExamplesRemedy)
		unparsable.Severity = finding.Warning
		return []finding.Finding{unparsable}
	}

	var found []finding.Finding
	for _, c := range b.CRDs {
		// A schema that the API server refuses says nothing of examples, and its code may panic on one.
		if c.V1beta1 || len(refusalsOnCreate(c)) > 0 {
			continue
		}
		for _, e := range examples {
			if gvk := e.GroupVersionKind(); gvk.Group == c.Spec.Group && gvk.Kind == c.Spec.Names.Kind {
				found = append(found, admit(e, c)...)
			}
		}
	}
	return found
}

func admit(e load.Example, c *load.CRD) []finding.Finding {
	version := e.GroupVersionKind().Version
	if !apiextensions.HasServedCRDVersion(&c.CustomResourceDefinition, version) {
		return []finding.Finding{e.At("apiVersion").Warnf("%s is of version %s, which CRD %s does not serve", e, version, c.Name)}
	}
	dropped, refusals := apiserver.CustomResource(e.DeepCopy().Object, c.Schema(version), hasStatusSubresource(c, version))

	var found []finding.Finding
	for _, path := range dropped {
		at := e.At("%s", path)
		found = append(found, at.Warnf("%s sets %s, which is not in the schema of %s and would be dropped", e, path, c.Name))
	}
	for _, err := range refusals {
		reason := strings.TrimPrefix(err.Error(), "<nil>: ")
		found = append(found, e.At("%s", err.Field).Warnf("the API server refuses %s under %s/%s: %s", e, c.Name, version, reason))
	}
	return found
}

func hasStatusSubresource(c *load.CRD, version string) bool {
	subresources, err := apiextensions.GetSubresourcesForVersion(&c.CustomResourceDefinition, version)
	return err == nil && subresources != nil && subresources.Status != nil
}
