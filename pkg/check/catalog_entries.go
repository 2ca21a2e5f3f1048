package check

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/internal/imageref"
)

// summary is the little of a bundle that its catalog entry repeats.
type summary struct {
	graph.Entry
	where, pkg, minKubeVersion string
	installModes               []v1alpha1.InstallMode
	images                     []v1alpha1.RelatedImage
	// owned are the APIs that an entry must list. It may also list served: the CRDs' other versions.
	owned, served []property.GVK
}

func summarize(b *bundle) summary {
	s := summarizeCSV(b.csv)
	s.where, s.pkg = b.name, b.annotations[packageKey]
	s.served = slices.Clone(s.owned)
	for _, c := range b.crds {
		for _, version := range c.Spec.Versions {
			s.served = append(s.served, property.GVK{Group: c.Spec.Group, Kind: c.Spec.Names.Kind, Version: version.Name})
		}
	}
	for _, p := range b.properties {
		var api property.GVK
		if p.Type == property.TypeGVK && json.Unmarshal(p.Value, &api) == nil {
			s.served = append(s.served, api)
		}
	}
	if s.served == nil {
		s.served = []property.GVK{}
	}
	return s
}

func summarizeCSV(csv *v1alpha1.ClusterServiceVersion) summary {
	spec := csv.Spec
	s := summary{
		Entry:          graph.Entry{Name: csv.Name, Version: spec.Version.Version, Release: spec.Release.String(), Replaces: spec.Replaces, Skips: spec.Skips},
		minKubeVersion: spec.MinKubeVersion, installModes: spec.InstallModes, images: spec.RelatedImages,
	}
	for _, owned := range spec.CustomResourceDefinitions.Owned {
		_, group, _ := strings.Cut(owned.Name, ".")
		s.owned = append(s.owned, property.GVK{Group: group, Kind: owned.Kind, Version: owned.Version})
	}
	for _, owned := range spec.APIServiceDefinitions.Owned {
		s.owned = append(s.owned, property.GVK{Group: owned.Group, Kind: owned.Kind, Version: owned.Version})
	}
	return s
}

func checkEntries(c *catalog) []Finding {
	var found []Finding
	for _, p := range c.packages {
		for _, entry := range p.bundles {
			parsed, err := property.Parse(entry.value.Properties)
			if err != nil || len(parsed.Packages) != 1 {
				continue // opm-validate reports it
			}
			found = append(found, compareWithKnown(entry, parsed, c.known)...)
			var embedded v1alpha1.ClusterServiceVersion
			if json.Unmarshal([]byte(entry.value.CsvJSON), &embedded) == nil {
				s := summarizeCSV(&embedded)
				// Mirroring rewrites an entry's images, and leaves the CSV as it was.
				s.where, s.pkg, s.images = "the CSV that it embeds", p.name, nil
				found = append(found, s.disagreements(entry, parsed)...)
			}
		}
	}
	return found
}

// compareWithKnown is content with any one match, since a run may hold a bundle both as a folder and as an image.
func compareWithKnown(entry blob[declcfg.Bundle], parsed *property.Properties, known []summary) []Finding {
	var closest []Finding
	declared := parsed.Packages[0]
	for _, s := range known {
		sameRelease := s.pkg == entry.value.Package && s.Version.String() == declared.Version && s.Release == declared.Release
		if s.Name != entry.value.Name && !sameRelease {
			continue
		}
		found := s.disagreements(entry, parsed)
		if len(found) == 0 {
			return nil
		}
		if closest == nil || len(found) < len(closest) {
			closest = found
		}
	}
	if m := versionInName.FindStringSubmatch(entry.value.Name); closest == nil && m != nil {
		named, _ := semver.Parse(m[1])
		actual, err := semver.Parse(declared.Version)
		if core := named.FinalizeVersion(); err == nil && core != "0.0.0" && core != actual.FinalizeVersion() {
			return []Finding{propertyAt(entry, property.TypePackage, "version").warnf("%s has the version %s", entry.value.Name, actual)}
		}
	}
	return closest
}

func (s summary) disagreements(entry blob[declcfg.Bundle], parsed *property.Properties) []Finding {
	var found []Finding
	report := func(at place, format string, args ...any) {
		found = append(found, at.errorf("%s disagrees with %s: %s", entry.value.Name, s.where, fmt.Sprintf(format, args...)))
	}
	differ := func(at place, field, here, there string) {
		if here != there {
			report(at, "its %s is %q here and %q there", field, here, there)
		}
	}
	declared := parsed.Packages[0]
	differ(entry.at("name"), "name", entry.value.Name, s.Name)
	differ(entry.at("package"), "package", entry.value.Package, s.pkg)
	// opm moves the build metadata of some older bundles into the release.
	if version, err := semver.Parse(declared.Version); err == nil && (len(s.Version.Build) == 0 || version.NE(s.Version)) {
		differ(propertyAt(entry, property.TypePackage, "version"), "version", declared.Version, s.Version.String())
		differ(propertyAt(entry, property.TypePackage, "release"), "release", declared.Release, s.Release)
	}
	for _, api := range s.owned {
		if !slices.Contains(parsed.GVKs, api) {
			report(entry.at("properties"), "no olm.gvk property has %s/%s %s", api.Group, api.Version, api.Kind)
		}
	}
	for _, api := range parsed.GVKs {
		if s.served != nil && !slices.Contains(s.served, api) {
			report(entry.at("properties"), "the bundle does not provide %s/%s %s", api.Group, api.Version, api.Kind)
		}
	}
	for _, image := range s.images {
		if !slices.ContainsFunc(entry.value.RelatedImages, func(listed declcfg.RelatedImage) bool { return sameImage(listed, image) }) {
			report(entry.at("relatedImages"), "relatedImages lacks %s", image.Image)
		}
	}
	for _, metadata := range parsed.CSVMetadatas {
		at := propertyAt(entry, property.TypeCSVMetadata, "")
		differ(at, "minKubeVersion", metadata.MinKubeVersion, s.minKubeVersion)
		differ(at, "list of install modes", supportedModes(metadata.InstallModes), supportedModes(s.installModes))
	}
	return found
}

// sameImage lets a digest stand for the tag of the same name: which digest that is, only a registry knows.
func sameImage(listed declcfg.RelatedImage, image v1alpha1.RelatedImage) bool {
	return listed.Image == image.Image || listed.Name == image.Name && imageref.Pinned(listed.Image) != imageref.Pinned(image.Image)
}

func supportedModes(modes []v1alpha1.InstallMode) string {
	var supported []string
	for _, mode := range modes {
		if mode.Supported {
			supported = append(supported, string(mode.Type))
		}
	}
	slices.Sort(supported)
	return strings.Join(supported, ", ")
}
