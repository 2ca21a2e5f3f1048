package rules

import (
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

const specRemedy = "Give the example a spec, even an empty one."

// isWhole holds a test back as scorecard does, which runs none on a bundle with any file that it cannot load.
func isWhole(b *load.Bundle) bool { return len(b.Unreadable) == 0 }

// onEachExample reaches no verdict if the examples do not parse.
func onEachExample(check func(*load.Bundle, load.Example) []finding.Finding) Check {
	return When(isWhole, func(b *load.Bundle) []finding.Finding {
		examples, err := b.Examples()
		if err != nil {
			return []finding.Finding{finding.Abort(unparsableExamples(b, err))}
		}

		var found []finding.Finding
		for _, e := range examples {
			found = append(found, check(b, e)...)
		}
		return found
	})
}

func checkExampleSpecs(b *load.Bundle) []finding.Finding {
	examples, err := b.Examples()
	if err != nil {
		return []finding.Finding{unparsableExamples(b, err)}
	}

	var found []finding.Finding
	for _, e := range examples {
		if e.Object["spec"] == nil {
			found = append(found, e.At("").Warnf("%s has no spec", e))
		}
	}
	return found
}

func checkBundleValidation(b *SDKBundle) []finding.Finding {
	found := slices.Concat(checkLoad(b.Bundle), checkFormat(b.Bundle))
	if b.Usable() {
		for _, c := range b.CRDs {
			found = append(found, c.Source.Misread...)
		}
		found = slices.Concat(found, b.CSVFindings(), checkBundleCRDs(b.Bundle), b.ContentFindings())
	}
	// The rule has no impact of its own: it only repeats others, so a verdict is whole without it.
	return finding.DefaultImpact(finding.BlocksInstall, found)
}

// checkKeysDeclared finds an example's schemas as scorecard does: by kind and version, in any case, whatever the group.
func checkKeysDeclared(b *load.Bundle, e load.Example) []finding.Finding {
	gvk := e.GroupVersionKind()

	var found []finding.Finding
	for _, c := range b.CRDs {
		if !strings.EqualFold(c.Spec.Names.Kind, e.GetKind()) {
			continue
		}
		for _, version := range c.Spec.Versions {
			schema := c.Schema(version.Name)
			if schema != nil && strings.EqualFold(version.Name, gvk.Version) {
				found = append(found, undeclaredKeys(e, c.Name, schema)...)
			}
		}
	}
	return found
}

func undeclaredKeys(e load.Example, crdName string, schema *apiextensions.JSONSchemaProps) []finding.Finding {
	var found []finding.Finding
	for _, section := range []string{"spec", "status"} {
		fields, ok := e.Section(section)
		if !ok {
			found = append(found, notAnObject(e, section))
		}

		for key := range fields {
			if _, declared := schema.Properties[section].Properties[key]; !declared {
				at := e.At("%s[%s]", section, key)
				found = append(found, at.Errorf("%s sets %s.%s, which the schema of %s does not declare", e, section, key, crdName))
			}
		}
	}
	return found
}

func checkOwnedResources(b *load.Bundle) []finding.Finding {
	var found []finding.Finding
	for i, owned := range b.Owned() {
		if len(owned.Resources) == 0 {
			found = append(found, b.At("%s[%d]", load.OwnedPath, i).Errorf("owned CRD %s lists no resources", owned.Name))
		}
	}
	return found
}

func checkSpecDescriptors(b *load.Bundle, e load.Example) []finding.Finding {
	spec, isObject := e.Section("spec")
	i := ownedIndex(b, e)
	switch {
	case !isObject:
		return []finding.Finding{notAnObject(e, "spec")}
	case spec == nil:
		return []finding.Finding{e.At("").Errorf("%s has no spec", e).WithRemedy(specRemedy)}
	case i < 0:
		return []finding.Finding{notOwned(e)}
	}

	owned := b.Owned()[i]
	at := b.At("%s[%d].specDescriptors", load.OwnedPath, i)

	var found []finding.Finding
	for key := range spec {
		described := slices.ContainsFunc(owned.SpecDescriptors, func(d v1alpha1.SpecDescriptor) bool { return d.Path == key })
		if !described {
			found = append(found, at.Errorf("%s has no spec descriptor for %s, which an example sets", owned.Name, key))
		}
	}
	return found
}

func checkStatusDescriptors(b *load.Bundle, e load.Example) []finding.Finding {
	i := ownedIndex(b, e)
	if i < 0 {
		return []finding.Finding{notOwned(e)}
	}
	status, isObject := e.Section("status")
	if !isObject {
		return []finding.Finding{notAnObject(e, "status")}
	}

	owned := b.Owned()[i]
	if len(status) == 0 || len(owned.StatusDescriptors) > 0 {
		return nil
	}
	at := b.At("%s[%d]", load.OwnedPath, i)
	return []finding.Finding{at.Errorf("%s has no status descriptor, although an example has a status", owned.Name)}
}

// ownedIndex finds an example's API in the CSV as scorecard does: by kind and version, whatever the group.
func ownedIndex(b *load.Bundle, e load.Example) int {
	return slices.IndexFunc(b.Owned(), func(owned v1alpha1.CRDDescription) bool {
		return owned.Kind == e.GetKind() && owned.Version == e.GroupVersionKind().Version
	})
}

func unparsableExamples(b *load.Bundle, err error) finding.Finding {
	return b.Origin().Failure(err).WithRemedy(ExamplesRemedy)
}

func notOwned(e load.Example) finding.Finding {
	return e.At("kind").Errorf("%s of %s is not among the CSV's owned CRDs", e, e.GetAPIVersion()).
		WithRemedy("List its kind and version under %s, or remove the example.", load.OwnedPath)
}

func notAnObject(e load.Example, section string) finding.Finding {
	fault := e.At("%s", section).Errorf("the %s of %s is not an object", section, e)
	return finding.Abort(fault.WithRemedy("Make it a JSON object."))
}
