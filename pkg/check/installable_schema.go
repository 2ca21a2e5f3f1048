package check

import (
	"context"
	"slices"
	"strconv"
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

	"github.com/agones-operator/agones-olm/pkg/internal/yamldoc"
)

// schemaRefusals leaves out the status, which the API server discards from a new CRD.
func (c *crd) schemaRefusals() field.ErrorList {
	return slices.DeleteFunc(slices.Clone(c.refusals), func(err *field.Error) bool { return strings.HasPrefix(err.Field, "status") })
}

func checkCRDsAccepted(b *bundle) []Finding {
	var found []Finding
	for _, c := range b.crds {
		if c.v1beta1 {
			found = append(found, c.source.at("apiVersion").errorf("CRD %s is apiextensions.k8s.io/v1beta1, which no API server since 1.22 serves", c.Name).
				remedy("Convert it to apiextensions.k8s.io/v1."))
			continue
		}
		for _, err := range c.schemaRefusals() {
			found = append(found, c.refusal(err))
		}
	}
	return found
}

func checkExamplesValid(b *bundle) []Finding {
	examples, err := b.examples()
	if err != nil {
		return []Finding{unparsableExamples(b, err)}
	}
	var found []Finding
	for _, e := range examples {
		gvk := e.GroupVersionKind()
		for _, c := range b.crds {
			// A schema that the API server refuses says nothing of examples, and its code may panic on one.
			if c.Spec.Group == gvk.Group && c.Spec.Names.Kind == gvk.Kind && !c.v1beta1 && len(c.schemaRefusals()) == 0 {
				found = append(found, admit(e, c)...)
			}
		}
	}
	return found
}

// admit takes an example through the API server's steps for a new resource: prune, default, validate.
func admit(e example, c *crd) []Finding {
	version := e.GroupVersionKind().Version
	if !apiextensions.HasServedCRDVersion(&c.CustomResourceDefinition, version) {
		return []Finding{e.at("apiVersion").errorf("%s is of version %s, which CRD %s does not serve", e, version, c.Name)}
	}
	schema := c.schema(version)
	shape, err := structural.NewStructural(schema)
	if err != nil {
		return []Finding{e.at("").failure(err)}
	}
	validator, _, err := resourcevalidation.NewSchemaValidator(schema)
	if err != nil {
		return []Finding{e.at("").failure(err)}
	}
	var found []Finding
	object := e.DeepCopy().Object
	for _, path := range pruning.PruneWithOptions(object, shape, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}) {
		found = append(found, e.at("%s", path).warnf("%s sets %s, which is not in the schema of %s and would be dropped", e, path, c.Name))
	}
	defaulting.PruneNonNullableNullsWithoutDefaults(object, shape)
	defaulting.Default(object, shape)
	if sub, _ := apiextensions.GetSubresourcesForVersion(&c.CustomResourceDefinition, version); sub != nil && sub.Status != nil {
		delete(object, "status")
	}
	errs := append(resourcevalidation.ValidateCustomResource(nil, object, validator), listtype.ValidateListSetsAndMaps(nil, shape, object)...)
	if len(errs) == 0 {
		errs, _ = cel.NewValidator(shape, true, celconfig.PerCallLimit).Validate(context.Background(), nil, shape, object, nil, celconfig.RuntimeCELCostBudget)
	}
	for _, err := range errs {
		found = append(found, e.at("%s", err.Field).errorf("the API server refuses %s under %s/%s: %s", e, c.Name, version, strings.TrimPrefix(err.Error(), "<nil>: ")))
	}
	return found
}

func checkDescriptorPaths(b *bundle) []Finding {
	var found []Finding
	for i, owned := range b.csv.Spec.CustomResourceDefinitions.Owned {
		c := b.crdNamed(owned.Name)
		if c == nil || c.v1beta1 {
			continue
		}
		schema := c.schema(owned.Version)
		check := func(section string, j int, path string) {
			if missing, known := missingStep(schema, append([]string{section}, yamldoc.Steps(path)...)); missing != "" {
				found = append(found, b.at("%s[%d].%sDescriptors[%d].path", ownedPath, i, section, j).
					errorf("the %s descriptor %q points at nothing: the schema of %s has no %q there%s", section, path, owned.Name, missing, suggest(missing, known)))
			}
		}
		for j, descriptor := range owned.SpecDescriptors {
			check("spec", j, descriptor.Path)
		}
		for j, descriptor := range owned.StatusDescriptors {
			check("status", j, descriptor.Path)
		}
	}
	return found
}

// missingStep returns the first step of a path that can hold no value, and the properties that are there instead.
func missingStep(schema *apiextensions.JSONSchemaProps, steps []string) (missing string, known []string) {
	if schema == nil || len(steps) == 0 {
		return "", nil
	}
	if schema.Items != nil {
		// Descriptors are written both with an index and without.
		if _, err := strconv.Atoi(steps[0]); err == nil || steps[0] == "*" {
			steps = steps[1:]
		}
		return missingStep(schema.Items.Schema, steps)
	}
	// A key may have dots of its own.
	for n := range steps {
		if next, declared := schema.Properties[strings.Join(steps[:n+1], ".")]; declared {
			return missingStep(&next, steps[n+1:])
		}
	}
	if schema.AdditionalProperties != nil {
		if values := schema.AdditionalProperties.Schema; values != nil && len(values.Properties) > 0 {
			return missingStep(values, steps[1:])
		}
		return "", nil
	}
	if schema.XEmbeddedResource || schema.XPreserveUnknownFields != nil && *schema.XPreserveUnknownFields {
		return "", nil
	}
	for name := range schema.Properties {
		known = append(known, name)
	}
	slices.Sort(known)
	return steps[0], known
}
