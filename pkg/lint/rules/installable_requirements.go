package rules

import (
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/property"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

// requirementsOf returns the dependencies and the properties, either of which may require something.
// A dependency on a package does not read as a requirement here: bundle-format checks it as OLM would.
func requirementsOf(b *load.Bundle) []declared {
	var all []declared
	for i, dependency := range b.Dependencies {
		p := property.Property{Type: dependency.Type, Value: dependency.Value}
		if p.Type == property.TypeGVK {
			p.Type = property.TypeGVKRequired
		}
		all = append(all, declared{Property: p, at: b.DependenciesFile.At("dependencies[%d]", i)})
	}
	return append(all, propertiesOf(b)...)
}

func checkRequirements(b *load.Bundle) []finding.Finding {
	var found []finding.Finding
	for _, p := range requirementsOf(b) {
		if err := checkRequirement(p.Property); err != nil {
			found = append(found, p.at.Errorf("OLM cannot resolve this %s: %v", p.Type, err))
		}
	}
	return found
}

func checkAPIsRequired(b *load.Bundle) []finding.Finding {
	var found []finding.Finding
	for _, f := range b.Objects() {
		api := f.Object.GroupVersionKind()
		if !f.IsBuiltIn() && !slices.Contains(assuredAPIs(b), api.GroupKind()) {
			const message = "%s %s needs the API %s, which the bundle does not require; on a cluster without it, the install fails halfway"
			found = append(found, f.At("apiVersion").Warnf(message, api.Kind, f.Object.GetName(), api.GroupVersion()))
		}
	}

	for i, native := range b.CSV.Spec.NativeAPIs {
		api := schema.GroupVersionKind(native)
		// A CRD's group has a dot.
		onlyBuiltIn := scheme.Scheme.IsGroupRegistered(api.Group) || !strings.Contains(api.Group, ".")
		if onlyBuiltIn && !scheme.Scheme.Recognizes(api) {
			found = append(found, b.At("spec.nativeAPIs[%d]", i).Warnf("OLM waits for %s in %s, which Kubernetes does not have", api.Kind, api.GroupVersion()).
				WithRemedy("Correct its group, version or kind."))
		}
	}
	return found
}

// assuredAPIs are those that the bundle brings, or tells OLM of.
func assuredAPIs(b *load.Bundle) []schema.GroupKind {
	spec := b.CSV.Spec

	var apis []schema.GroupKind
	for _, crd := range slices.Concat(spec.CustomResourceDefinitions.Owned, spec.CustomResourceDefinitions.Required) {
		_, group, _ := strings.Cut(crd.Name, ".")
		apis = append(apis, schema.GroupKind{Group: group, Kind: crd.Kind})
	}
	for _, api := range spec.APIServiceDefinitions.Required {
		apis = append(apis, schema.GroupKind{Group: api.Group, Kind: api.Kind})
	}
	for _, api := range spec.NativeAPIs {
		apis = append(apis, schema.GroupKind{Group: api.Group, Kind: api.Kind})
	}

	for _, p := range requirementsOf(b) {
		if requirement, err := requirementOf(p.Property); requirement != nil && err == nil {
			for _, api := range requirement.APIs() {
				apis = append(apis, schema.GroupKind{Group: api.Group, Kind: api.Kind})
			}
		}
	}
	return apis
}
