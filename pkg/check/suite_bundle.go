package check

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/validation"
	"github.com/operator-framework/operator-registry/pkg/registry"
	metavalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const (
	bundleFormatRule = "bundle-format"
	loadRemedy       = "Correct the file: each one in manifests/ holds a Kubernetes object, in YAML or JSON."
)

var bundleSuite = suite{
	name:  "bundle",
	about: "What `operator-sdk bundle validate` checks by default.",
	rules: []rule{{
		name: "bundle-load",
		about: "The bundle can be read, within the limits: a flat `manifests/` of objects with exactly one CSV, " +
			"and annotations in `metadata/`.",
		remedy: loadRemedy,
		gate:   true,
		probe:  on(func(b *bundle) []Finding { return b.unreadable }),
	}, {
		name:   bundleFormatRule,
		about:  "The annotations give the media type `registry+v1`, both folders, the package and the channels. Dependencies are complete.",
		remedy: "Correct the file in metadata/.",
		probe:  on(checkFormat),
	}, {
		name:   "bundle-objects",
		about:  "Every other manifest is of a kind that OLM installs, with valid metadata and no namespace.",
		remedy: "Correct the object's metadata.",
		probe:  on(checkObjects),
	}, {
		name:   "bundle-csv",
		about:  "The CSV has a valid name, install modes, `minKubeVersion` and required fields, and examples only of its own APIs.",
		remedy: "Correct that field of the CSV.",
		probe:  on(func(b *bundle) []Finding { return b.csvFindings() }),
	}, {
		name:   "bundle-crds",
		about:  "The API server accepts each CRD's names, versions and conversion. Schemas are left to `crd-accepted`.",
		remedy: crdRemedy,
		probe:  on(checkCRDOutsideSchemas),
	}, {
		name: "bundle-contents",
		about: "Owned and shipped CRDs match, no shipped ServiceAccount repeats the CSV's, related images parse, " +
			"a release has its prescribed name, and `manifests/` packs to at most 1 MiB.",
		remedy: "Make the CSV and the other manifests agree.",
		probe:  on(func(b *bundle) []Finding { return b.contentFindings() }),
	}},
}

func checkFormat(b *bundle) []Finding {
	if b.annotationsFile == nil {
		return nil
	}
	var found []Finding
	for _, want := range []struct{ key, example string }{
		{mediaTypeKey, "registry+v1"}, {manifestsKey, "manifests/"}, {metadataKey, "metadata/"},
		{packageKey, "my-operator"}, {channelsKey, "stable"}, {defaultChannelKey, "stable"},
	} {
		var fault string
		switch value, given := b.annotations[want.key]; {
		case !given && want.key != defaultChannelKey:
			fault = "is missing"
		case given && value == "" && (want.key == channelsKey || want.key == defaultChannelKey):
			fault = "is empty"
		case want.key == manifestsKey && !slices.Contains([]string{manifestsDir, "."}, path.Join(".", value)):
			fault = "is " + value + ", but the manifests are in manifests/"
		case want.key == mediaTypeKey && value != want.example:
			fault = "is " + value + ", but a bundle with a CSV is registry+v1"
		default:
			continue
		}
		found = append(found, b.annotationAt(want.key).errorf("annotation %s %s", want.key, fault).remedy("Write it as in: %s: %s", want.key, want.example))
	}
	for i, dependency := range b.dependencies {
		for _, fault := range dependencyFaults(dependency) {
			found = append(found, b.dependenciesFile.at("dependencies[%d]", i).errorf("dependency of type %q: %s", dependency.Type, fault).
				remedy("Use olm.package (packageName, version), olm.gvk (group, version, kind), olm.label (label) or olm.constraint (cel.rule)."))
		}
	}
	return found
}

func dependencyFaults(dependency registry.Dependency) []string {
	var errs []error
	switch value := dependency.GetTypeValue().(type) {
	case registry.GVKDependency:
		errs = value.Validate()
	case registry.PackageDependency:
		errs = value.Validate()
	case registry.LabelDependency:
		errs = value.Validate()
	case registry.CelConstraint:
		errs = value.Validate()
	default:
		return []string{"the type is unknown, or the value does not fit it (a bare 1.60 is a number)"}
	}
	var faults []string
	for _, err := range errs {
		faults = append(faults, err.Error())
	}
	return faults
}

// installableKinds is OLM v0's list, and operator-sdk's. Newer opm also knows PodMonitor, which they refuse.
var installableKinds = []string{
	"ClusterRole", "ClusterRoleBinding", "ConfigMap", "ConsoleCLIDownload", "ConsoleLink", "ConsolePlugin",
	"ConsoleQuickStart", "ConsoleYAMLSample", "NetworkPolicy", "PodDisruptionBudget", "PriorityClass", "PrometheusRule",
	"Role", "RoleBinding", "Secret", "Service", "ServiceAccount", "ServiceMonitor", "VerticalPodAutoscaler",
}

func checkObjects(b *bundle) []Finding {
	var found []Finding
	for _, f := range b.manifests {
		if f.csv == nil {
			found = append(found, f.misread...)
		}
		if f.object == nil || f.csv != nil || f.crd != nil {
			continue
		}
		if kind := f.object.GetKind(); !slices.Contains(installableKinds, kind) {
			found = append(found, f.at("kind").errorf("OLM does not install a %s from a bundle", kind).
				remedy("Describe it in the CSV, or let the operator create it. A bundle may hold CRDs and: %s.", strings.Join(installableKinds, ", ")))
			continue
		}
		anyName := func(string, bool) []string { return nil }
		for _, err := range metavalidation.ValidateObjectMetaAccessor(f.object, false, anyName, field.NewPath("metadata")) {
			finding := f.at("%s", err.Field).errorf("%s %s: %v", f.object.GetKind(), f.object.GetName(), err)
			if err.Field == "metadata.namespace" {
				finding = finding.remedy("Remove the namespace: OLM installs into the operator's.")
			}
			found = append(found, finding)
		}
	}
	return found
}

const crdRemedy = "Correct that field of the CRD, or the markers that it is generated from."

// checkCRDOutsideSchemas gives the verdict of upstream's CRD validator, which runs the API server's
// validation and discards part of the result. That validation is the costliest step, and has already run.
func checkCRDOutsideSchemas(b *bundle) []Finding {
	var found []Finding
	for _, c := range b.crds {
		for _, err := range c.refusals {
			if !strings.Contains(err.Field, "openAPIV3Schema") && !strings.Contains(err.Field, "status") {
				found = append(found, c.refusal(err).remedy(crdRemedy))
			}
		}
	}
	return found
}

func (b *bundle) validateCSV() []Finding { return b.ask(validation.ClusterServiceVersionValidator) }

func (b *bundle) validateContents() []Finding {
	// A CRD that seems to be missing may be in a file that could not be read.
	unread := slices.ContainsFunc(b.manifests, func(f *file) bool { return len(f.unreadable) > 0 && f.object == nil })
	return slices.DeleteFunc(b.ask(validation.BundleValidator), func(f Finding) bool {
		return unread && strings.HasPrefix(f.Message, "owned CRD")
	})
}

// withRemedy fills in the remedy of findings that one rule borrows from another.
func withRemedy(remedy string, findings []Finding) []Finding {
	findings = slices.Clone(findings)
	for i := range findings {
		findings[i].Remedy = cmp.Or(findings[i].Remedy, remedy)
	}
	return findings
}
