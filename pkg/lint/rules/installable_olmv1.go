package rules

import (
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

var dependencyProperties = []string{property.TypePackageRequired, property.TypeGVKRequired, property.TypeConstraint}

func checkOLMV1(b *load.Bundle) []finding.Finding {
	var found []finding.Finding
	refuse := func(at finding.Place, what string) {
		found = append(found, at.Warnf("OLM v1 refuses a bundle that %s", what))
	}

	spec := b.CSV.Spec
	allNamespaces := v1alpha1.InstallMode{Type: v1alpha1.InstallModeTypeAllNamespaces, Supported: true}
	if !slices.Contains(spec.InstallModes, allNamespaces) {
		refuse(b.At("spec.installModes"), "does not support the AllNamespaces install mode")
	}
	if len(spec.APIServiceDefinitions.Owned) > 0 {
		refuse(b.At("spec.apiservicedefinitions.owned"), "owns an APIService")
	}
	if len(spec.APIServiceDefinitions.Required) > 0 {
		refuse(b.At("spec.apiservicedefinitions.required"), "requires an APIService")
	}
	for i, required := range spec.CustomResourceDefinitions.Required {
		refuse(b.At("spec.customresourcedefinitions.required[%d]", i), "requires the CRD "+required.Name)
	}

	for i, dependency := range b.Dependencies {
		if dependency.Type != "olm.label" {
			refuse(b.DependenciesFile.At("dependencies[%d]", i), "has a dependency of type "+dependency.Type)
		}
	}
	for i, p := range b.Properties {
		if slices.Contains(dependencyProperties, p.Type) {
			refuse(b.PropertiesFile.At("properties[%d]", i), "has a property of type "+p.Type)
		}
	}
	for _, typ := range dependencyProperties {
		if strings.Contains(b.CSV.Annotations["olm.properties"], `"`+typ+`"`) {
			refuse(b.At("metadata.annotations[olm.properties]"), "has a property of type "+typ)
		}
	}
	return found
}
