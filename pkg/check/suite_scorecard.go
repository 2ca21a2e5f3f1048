package check

import (
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
)

const (
	scorecardName        = "scorecard"
	bundleValidationTest = "olm-bundle-validation"
	ownedPath            = "spec.customresourcedefinitions.owned"
)

var scorecardSuite = suite{
	name:  scorecardName,
	about: "The six tests of `operator-sdk scorecard`, with the same names and verdicts, and no cluster.",
	rules: []rule{{
		name:   "basic-check-spec",
		about:  "The examples in `alm-examples` parse. One without a `spec` is a warning.",
		remedy: "Give the example a spec, even an empty one.",
		probe:  on(checkExampleSpecs),
	}, {
		name:   bundleValidationTest,
		about:  "The bundle passes the `bundle` suite, leaving out `bundle-objects`.",
		remedy: "Correct the file.",
		probe:  on(checkBundleValidation),
	}, {
		name:   "olm-crds-have-validation",
		about:  "Every top-level `spec` and `status` key of an example is a property in its CRD's schema.",
		remedy: "Declare the field in the CRD's schema; x-kubernetes-preserve-unknown-fields does not count.",
		probe:  on(forExamples(checkExampleKeysDeclared)),
	}, {
		name:   "olm-crds-have-resources",
		about:  "Every owned CRD lists the kinds that the operator creates for it.",
		remedy: "Add resources to the entry, such as: resources: [{kind: Deployment, version: v1, name: \"\"}]",
		probe:  on(checkOwnedResources),
	}, {
		name:   "olm-spec-descriptors",
		about:  "Every example has a `spec` and an owned CRD, with a descriptor for each top-level key.",
		remedy: "Add a specDescriptors entry whose path is exactly that key.",
		probe:  on(forExamples(checkSpecDescriptors)),
	}, {
		name:   "olm-status-descriptors",
		about:  "Every example has an owned CRD, with a status descriptor if the example has a status.",
		remedy: "Add statusDescriptors to the entry, or take the status out of the example.",
		probe:  on(forExamples(checkStatusDescriptors)),
	}},
}

func unparsableExamples(b *bundle, err error) Finding {
	return b.origin().failure(err).remedy("Make it a JSON list of objects, each with apiVersion and kind.")
}

func forExamples(check func(*bundle, example) []Finding) func(*bundle) []Finding {
	return func(b *bundle) []Finding {
		examples, err := b.examples()
		if err != nil {
			return []Finding{unparsableExamples(b, err).aborts()}
		}
		var found []Finding
		for _, e := range examples {
			found = append(found, check(b, e)...)
		}
		return found
	}
}

func checkExampleSpecs(b *bundle) []Finding {
	examples, err := b.examples()
	if err != nil {
		return []Finding{unparsableExamples(b, err)}
	}
	var found []Finding
	for _, e := range examples {
		if e.Object["spec"] == nil {
			found = append(found, e.at("").warnf("%s has no spec", e))
		}
	}
	return found
}

func checkBundleValidation(b *bundle) []Finding {
	found := slices.Concat(withRemedy(loadRemedy, b.unreadable), checkFormat(b))
	if b.csv == nil {
		return found
	}
	for _, c := range b.crds {
		found = append(found, c.source.misread...)
	}
	return slices.Concat(found, b.csvFindings(), checkCRDOutsideSchemas(b), b.contentFindings())
}

func checkExampleKeysDeclared(b *bundle, e example) []Finding {
	var found []Finding
	for _, c := range b.crds {
		for _, version := range c.Spec.Versions {
			schema := c.schema(version.Name)
			if schema == nil || !strings.EqualFold(c.Spec.Names.Kind, e.GetKind()) || !strings.EqualFold(version.Name, e.GroupVersionKind().Version) {
				continue
			}
			for _, section := range []string{"spec", "status"} {
				fields, ok := e.section(section)
				if !ok {
					found = append(found, notAnObject(e, section))
				}
				for key := range fields {
					if _, declared := schema.Properties[section].Properties[key]; !declared {
						found = append(found, e.at("%s[%s]", section, key).errorf("%s sets %s.%s, which the schema of %s does not declare", e, section, key, c.Name))
					}
				}
			}
		}
	}
	return found
}

func checkOwnedResources(b *bundle) []Finding {
	var found []Finding
	for i, owned := range b.csv.Spec.CustomResourceDefinitions.Owned {
		if len(owned.Resources) == 0 {
			found = append(found, b.at("%s[%d]", ownedPath, i).errorf("owned CRD %s lists no resources", owned.Name))
		}
	}
	return found
}

func checkSpecDescriptors(b *bundle, e example) []Finding {
	spec, ok := e.section("spec")
	i, owned := b.ownedEntry(e)
	switch {
	case !ok:
		return []Finding{notAnObject(e, "spec")}
	case spec == nil:
		return []Finding{e.at("").errorf("%s has no spec", e).remedy("Give the example a spec, even an empty one.")}
	case owned == nil:
		return []Finding{notOwned(e)}
	}
	var found []Finding
	for key := range spec {
		if !slices.ContainsFunc(owned.SpecDescriptors, func(d v1alpha1.SpecDescriptor) bool { return d.Path == key }) {
			found = append(found, b.at("%s[%d].specDescriptors", ownedPath, i).errorf("%s has no spec descriptor for %s, which an example sets", owned.Name, key))
		}
	}
	return found
}

func checkStatusDescriptors(b *bundle, e example) []Finding {
	status, ok := e.section("status")
	i, owned := b.ownedEntry(e)
	switch {
	case owned == nil:
		return []Finding{notOwned(e)}
	case !ok:
		return []Finding{notAnObject(e, "status")}
	case len(status) > 0 && len(owned.StatusDescriptors) == 0:
		return []Finding{b.at("%s[%d]", ownedPath, i).errorf("%s has no status descriptor, although an example has a status", owned.Name)}
	}
	return nil
}

func notOwned(e example) Finding {
	return e.at("kind").errorf("%s of %s is not among the CSV's owned CRDs", e, e.GetAPIVersion()).
		remedy("List its kind and version under %s, or remove the example.", ownedPath)
}

func notAnObject(e example, section string) Finding {
	return e.at("%s", section).errorf("the %s of %s is not an object", section, e).remedy("Make it a JSON object.").aborts()
}
