package installable

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	resourcevalidation "k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/agones-operator/agones-olm/pkg/internal/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/internal/lint/load"
	"github.com/agones-operator/agones-olm/pkg/internal/lint/rule"
)

// isResourceRoot tells the API server's code that an object is a whole resource, with metadata.
const isResourceRoot = true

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
		for _, err := range refusalsOnCreate(c) {
			found = append(found, c.Refusal(err))
		}
	}
	return found
}

func checkExamplesValid(b *load.Bundle) []finding.Finding {
	examples, err := b.Examples()
	if err != nil {
		return []finding.Finding{b.Origin().Failure(err).WithRemedy(rule.ExamplesRemedy)}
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

// admit takes an example through the API server's steps for a new resource: prune, default, validate.
func admit(e load.Example, c *load.CRD) []finding.Finding {
	version := e.GroupVersionKind().Version
	if !apiextensions.HasServedCRDVersion(&c.CustomResourceDefinition, version) {
		return []finding.Finding{e.At("apiVersion").Errorf("%s is of version %s, which CRD %s does not serve", e, version, c.Name)}
	}

	schema := c.Schema(version)
	shape, err := structural.NewStructural(schema)
	if err != nil {
		return []finding.Finding{e.At("").Failure(err)}
	}
	validator, _, err := resourcevalidation.NewSchemaValidator(schema)
	if err != nil {
		return []finding.Finding{e.At("").Failure(err)}
	}

	var found []finding.Finding
	object := e.DeepCopy().Object
	tracking := structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}
	for _, path := range pruning.PruneWithOptions(object, shape, isResourceRoot, tracking) {
		at := e.At("%s", path)
		found = append(found, at.Warnf("%s sets %s, which is not in the schema of %s and would be dropped", e, path, c.Name))
	}

	defaulting.PruneNonNullableNullsWithoutDefaults(object, shape)
	defaulting.Default(object, shape)
	if hasStatusSubresource(c, version) {
		delete(object, "status")
	}

	for _, err := range validate(object, shape, validator) {
		reason := strings.TrimPrefix(err.Error(), "<nil>: ")
		found = append(found, e.At("%s", err.Field).Errorf("the API server refuses %s under %s/%s: %s", e, c.Name, version, reason))
	}
	return found
}

func hasStatusSubresource(c *load.CRD, version string) bool {
	subresources, err := apiextensions.GetSubresourcesForVersion(&c.CustomResourceDefinition, version)
	return err == nil && subresources != nil && subresources.Status != nil
}

// validate runs the CEL rules only on an object that fits its schema.
func validate(object map[string]any, shape *structural.Structural, validator resourcevalidation.SchemaValidator) field.ErrorList {
	errs := resourcevalidation.ValidateCustomResource(nil, object, validator)
	errs = append(errs, listtype.ValidateListSetsAndMaps(nil, shape, object)...)
	if len(errs) > 0 {
		return errs
	}

	rules := cel.NewValidator(shape, isResourceRoot, celconfig.PerCallLimit)
	errs, _ = rules.Validate(context.Background(), nil, shape, object, nil, celconfig.RuntimeCELCostBudget)
	return errs
}
