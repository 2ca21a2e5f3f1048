package rules

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// descriptor is an entry of specDescriptors or statusDescriptors, which tell a console how to show a field.
type descriptor struct {
	section string
	index   int
	path    string
}

func descriptorsOf(owned v1alpha1.CRDDescription) []descriptor {
	var all []descriptor
	for i, d := range owned.SpecDescriptors {
		all = append(all, descriptor{section: "spec", index: i, path: d.Path})
	}
	for i, d := range owned.StatusDescriptors {
		all = append(all, descriptor{section: "status", index: i, path: d.Path})
	}
	return all
}

func checkDescriptorPaths(b *load.Bundle) []finding.Finding {
	var found []finding.Finding
	for i, owned := range b.Owned() {
		c := b.CRD(owned.Name)
		if c == nil || c.V1beta1 {
			continue
		}

		for _, d := range descriptorsOf(owned) {
			steps := append([]string{d.section}, yamldoc.Steps(d.path)...)
			missing, known := missingStep(c.Schema(owned.Version), steps)
			if missing == "" {
				continue
			}
			at := b.At("%s[%d].%sDescriptors[%d].path", load.OwnedPath, i, d.section, d.index)
			found = append(found, at.Warnf("the %s descriptor %q points at nothing: the schema of %s has no %q there%s",
				d.section, d.path, owned.Name, missing, finding.Suggest(missing, known)))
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
		if isIndex(steps[0]) {
			steps = steps[1:]
		}
		return missingStep(schema.Items.Schema, steps)
	}

	// A key may have dots of its own.
	for n := 1; n <= len(steps); n++ {
		if next, declared := schema.Properties[strings.Join(steps[:n], ".")]; declared {
			return missingStep(&next, steps[n:])
		}
	}

	if schema.AdditionalProperties != nil {
		values := schema.AdditionalProperties.Schema
		if values == nil || len(values.Properties) == 0 {
			return "", nil
		}
		// operator-sdk writes a path through a map without the key.
		if _, isField := values.Properties[steps[0]]; isField {
			return missingStep(values, steps)
		}
		return missingStep(values, steps[1:])
	}

	keepsUnknown := schema.XPreserveUnknownFields != nil && *schema.XPreserveUnknownFields
	if keepsUnknown || schema.XEmbeddedResource {
		return "", nil
	}
	return steps[0], slices.Sorted(maps.Keys(schema.Properties))
}

func isIndex(step string) bool {
	_, err := strconv.Atoi(step)
	return err == nil || step == "*"
}
