package rules

import (
	"path"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/pkg/registry"
	metavalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

const (
	loadRemedy       = "Correct the file: each one in manifests/ holds a Kubernetes object, in YAML or JSON."
	dependencyRemedy = "Use olm.package (packageName, version), olm.gvk (group, version, kind), " +
		"olm.label (label) or olm.constraint."
	mediaType = "registry+v1"
)

// checkLoad is the rule bundle-load.
func checkLoad(b *load.Bundle) []finding.Finding {
	return finding.DefaultRemedy(loadRemedy, b.Unreadable)
}

// Of the annotations, a file-based catalog needs only the package.
var annotationExamples = []struct {
	key, value string
	impact     finding.Impact
}{
	{load.MediaTypeKey, mediaType, finding.Advice},
	{load.ManifestsKey, "manifests/", finding.Advice},
	{load.MetadataKey, "metadata/", finding.Advice},
	{load.PackageKey, "my-operator", finding.BlocksInstall},
	{load.ChannelsKey, "stable", finding.Advice},
	{load.DefaultChannelKey, "stable", finding.Advice},
}

// checkFormat is the rule bundle-format.
func checkFormat(b *load.Bundle) []finding.Finding {
	if b.AnnotationsFile == nil {
		return nil // bundle-load says so
	}

	var found []finding.Finding
	for _, example := range annotationExamples {
		if fault := annotationFault(b.Annotations, example.key); fault != "" {
			found = append(found, b.AnnotationAt(example.key).Errorf("annotation %s %s", example.key, fault).
				WithRemedy("Write it as in: %s: %s", example.key, example.value).WithImpact(example.impact))
		}
	}

	for i, dependency := range b.Dependencies {
		at := b.DependenciesFile.At("dependencies[%d]", i)
		// The rule requirements judges the other types as OLM does.
		impact := finding.Advice
		if dependency.Type == registry.PackageType {
			impact = finding.BlocksInstall
		}
		for _, fault := range dependencyFaults(dependency) {
			found = append(found, at.Errorf("dependency of type %q: %s", dependency.Type, fault).WithRemedy(dependencyRemedy).WithImpact(impact))
		}
	}
	return found
}

func annotationFault(annotations map[string]string, key string) string {
	value, given := annotations[key]
	if !given {
		if key == load.DefaultChannelKey {
			return ""
		}
		return "is missing"
	}

	switch key {
	case load.ChannelsKey, load.DefaultChannelKey:
		if value == "" {
			return "is empty"
		}
	case load.ManifestsKey:
		if dir := path.Join(".", value); dir != load.ManifestsDir && dir != "." {
			return "is " + value + ", but the manifests are in manifests/"
		}
	case load.MediaTypeKey:
		if value != mediaType {
			return "is " + value + ", but a bundle with a CSV is " + mediaType
		}
	}
	return ""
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
		// operator-sdk refuses every constraint but CEL. OLM takes the others, so they are left to the rule requirements.
		if value.Cel != nil {
			errs = value.Validate()
		}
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

// checkBundleObjects is the rule bundle-objects.
func checkBundleObjects(b *load.Bundle) []finding.Finding {
	var found []finding.Finding
	for _, f := range b.Manifests {
		if f.IsCSV() {
			continue
		}
		// OLM does without a manifest that it loses, unless that is a CRD.
		impact := finding.Advice
		if f.IsCRD() {
			impact = finding.BlocksInstall
		}
		found = append(found, finding.DefaultImpact(impact, f.Misread)...)
		if f.Object != nil && !f.IsCRD() {
			found = append(found, objectFaults(f)...)
		}
	}
	return found
}

func objectFaults(f *load.File) []finding.Finding {
	kind := f.Object.GetKind()
	if !slices.Contains(installableKinds, kind) {
		const remedy = "Describe it in the CSV, or let the operator create it. A bundle may hold CRDs and: %s."
		fault := f.At("kind").Errorf("OLM does not install a %s from a bundle", kind)
		return []finding.Finding{fault.WithRemedy(remedy, strings.Join(installableKinds, ", "))}
	}

	const needsNamespace = false
	anyName := func(string, bool) []string { return nil }

	var found []finding.Finding
	for _, err := range metavalidation.ValidateObjectMetaAccessor(f.Object, needsNamespace, anyName, field.NewPath("metadata")) {
		fault := f.At("%s", err.Field).Errorf("%s %s: %v", kind, f.Object.GetName(), err)
		if err.Field == "metadata.namespace" {
			fault.Remedy = "Remove the namespace: OLM installs into the operator's."
		}
		// The rule object-accepted judges the metadata as OLM sends it.
		found = append(found, fault.WithImpact(finding.Advice))
	}
	return found
}

// checkBundleCRDs is the rule bundle-crds. It gives the verdict of operator-sdk's CRD validator, which runs the
// API server's validation and discards part of the result. That validation is costly, and has already run.
func checkBundleCRDs(b *load.Bundle) []finding.Finding {
	var found []finding.Finding
	for _, c := range b.CRDs {
		for _, err := range c.Refusals {
			discarded := strings.Contains(err.Field, "openAPIV3Schema") || strings.Contains(err.Field, "status")
			if !discarded {
				found = append(found, c.Refusal(err).WithRemedy(CRDRemedy))
			}
		}
	}
	return found
}

func checkCSV(b *SDKBundle) []finding.Finding { return b.CSVFindings() }

func checkContents(b *SDKBundle) []finding.Finding { return b.ContentFindings() }
