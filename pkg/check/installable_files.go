package check

import (
	"path"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/property"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/agones-operator/agones-olm/pkg/internal/text"
	"github.com/agones-operator/agones-olm/pkg/internal/yamldoc"
)

func checkOneObjectPerFile(b *bundle) []Finding {
	var found []Finding
	for _, f := range b.files() {
		if len(f.further) > 0 {
			found = append(found, f.further[0].errorf("OLM reads only the first document of a file, and ignores the %s from here on", text.Count(len(f.further), "document")))
		}
	}
	first := map[string]*file{}
	for _, f := range b.objects() {
		id := f.object.GetKind() + " " + f.object.GetName()
		if earlier := first[id]; earlier != nil {
			found = append(found, f.at("metadata.name").errorf("%s is also in %s, and one overwrites the other", id, path.Base(earlier.path)).remedy("Keep one, or rename one."))
		} else {
			first[id] = f
		}
	}
	return found
}

func checkOLMV1(b *bundle) []Finding {
	var found []Finding
	refuses := func(at place, what string) { found = append(found, at.warnf("OLM v1 refuses a bundle that %s", what)) }
	spec := b.csv.Spec
	if !slices.Contains(spec.InstallModes, v1alpha1.InstallMode{Type: v1alpha1.InstallModeTypeAllNamespaces, Supported: true}) {
		refuses(b.at("spec.installModes"), "does not support the AllNamespaces install mode")
	}
	if len(spec.APIServiceDefinitions.Owned) > 0 {
		refuses(b.at("spec.apiservicedefinitions.owned"), "owns an APIService")
	}
	if len(spec.APIServiceDefinitions.Required) > 0 {
		refuses(b.at("spec.apiservicedefinitions.required"), "requires an APIService")
	}
	for i, required := range spec.CustomResourceDefinitions.Required {
		refuses(b.at("spec.customresourcedefinitions.required[%d]", i), "requires the CRD "+required.Name)
	}
	for i, dependency := range b.dependencies {
		if dependency.Type != "olm.label" {
			refuses(b.dependenciesFile.at("dependencies[%d]", i), "has a dependency of type "+dependency.Type)
		}
	}
	for _, typ := range []string{property.TypePackageRequired, property.TypeGVKRequired, property.TypeConstraint} {
		for i, p := range b.properties {
			if p.Type == typ {
				refuses(b.propertiesFile.at("properties[%d]", i), "has a property of type "+typ)
			}
		}
		if strings.Contains(b.csv.Annotations["olm.properties"], `"`+typ+`"`) {
			refuses(b.at("metadata.annotations[olm.properties]"), "has a property of type "+typ)
		}
	}
	return found
}

func checkReadAsWritten(b *bundle) []Finding {
	var found []Finding
	for _, f := range b.manifests {
		found = append(found, f.mistyped...)
		for _, n := range f.notes {
			switch n.Quirk {
			case yamldoc.BareText:
				found = append(found, bareText(f.document, n, "OLM"))
			case yamldoc.BareKey:
				found = append(found, doubt(f.document, n))
			}
		}
	}
	for _, f := range b.metadata {
		if slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(f.path)) {
			found = slices.Concat(found, f.unreadable, f.misread)
		}
		for _, n := range f.notes {
			// opm turns these back into text, but from the value, not the spelling.
			if n.Quirk == yamldoc.BareText && n.Read != n.Text {
				finding := doubt(f.document, n)
				finding.Severity = Error
				found = append(found, finding)
			}
		}
	}
	if written, read := b.csvFile.text("spec", "version"), b.csv.Spec.Version.String(); written != "" && written != read {
		found = append(found, b.at("spec.version").errorf("operator-sdk reads the version %q as %s, but opm puts it in the catalog as it is, where it is invalid", written, read).
			remedy("Write %s.", read))
	}
	if skipRange := b.csv.Annotations[v1alpha1.SkipRangeAnnotationKey]; skipRange != "" {
		if _, err := semver.ParseRange(skipRange); err != nil {
			found = append(found, b.at("metadata.annotations[%s]", v1alpha1.SkipRangeAnnotationKey).errorf("OLM cannot read the skipRange %q: %v", skipRange, err).remedy(rangeRemedy))
		}
	}
	return found
}

const rangeRemedy = "Write full versions with no v and no comma, as in '>=1.2.0 <1.3.0'."

func checkKnownFields(b *bundle) []Finding {
	var found []Finding
	for _, f := range b.files() {
		// Generated files repeat one mistake many times over.
		reported := map[string]bool{}
		for _, n := range f.notes {
			if n.Quirk == yamldoc.RepeatedKey || n.Quirk == yamldoc.UnknownKey && !reported[n.Text] {
				found, reported[n.Text] = append(found, doubt(f.document, n)), true
			}
		}
	}
	return found
}

func checkPackageName(b *bundle) []Finding {
	if name, given := b.annotations[packageKey]; given && len(validation.IsDNS1123Label(name)) > 0 {
		return []Finding{b.annotationAt(packageKey).errorf("no catalog can have a package named %q", name)}
	}
	return nil
}

func checkImageLabels(b *bundle) []Finding {
	var found []Finding
	for _, key := range []string{mediaTypeKey, manifestsKey, metadataKey, packageKey, channelsKey, defaultChannelKey} {
		if b.labels != nil && b.labels[key] != b.annotations[key] {
			found = append(found, b.annotationAt(key).warnf("%s is %q here, but %q in the image's labels", key, b.annotations[key], b.labels[key]))
		}
	}
	return found
}
