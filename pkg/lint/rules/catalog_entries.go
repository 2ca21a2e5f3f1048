package rules

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

// CatalogWithBundles is a catalog beside the bundles of the same run.
type CatalogWithBundles struct {
	*load.Catalog
	Bundles []*CheckedBundle
}

// bundleBlob is an olm.bundle whose properties parse, and declare one package.
type bundleBlob struct {
	load.Blob[declcfg.Bundle]
	properties *property.Properties
	declared   property.Package
}

func (e bundleBlob) declaredAt(field string) finding.Place {
	return load.PropertyAt(e.Blob, property.TypePackage, field)
}

func checkEntries(c CatalogWithBundles) []finding.Finding {
	var found []finding.Finding
	for _, p := range c.Packages {
		for i, blob := range p.Bundles {
			properties := p.Properties[i]
			if properties == nil || len(properties.Packages) != 1 {
				continue // opm-validate reports it
			}

			entry := bundleBlob{Blob: blob, properties: properties, declared: properties.Packages[0]}
			found = append(found, compareWithBundles(entry, c.Bundles)...)
			found = append(found, compareWithEmbeddedCSV(entry)...)
		}
	}
	return found
}

// compareWithBundles is content with any one match, since a run may hold a bundle both as a folder and as an image.
func compareWithBundles(entry bundleBlob, bundles []*CheckedBundle) []finding.Finding {
	var closest []finding.Finding
	for _, b := range bundles {
		sameVersion := b.csv.Version.String() == entry.declared.Version && b.csv.Release == entry.declared.Release
		sameRelease := sameVersion && b.pkg == entry.Value.Package
		if !sameRelease && b.csv.Name != entry.Value.Name {
			continue
		}

		c := comparison{entry: entry, other: b.name}
		c.compareCSV(b.csv)
		c.compareRest(b)
		if len(c.found) == 0 {
			return nil
		}
		if closest == nil || len(c.found) < len(closest) {
			closest = c.found
		}
	}

	if closest == nil {
		return compareWithOwnName(entry)
	}
	return closest
}

func compareWithOwnName(entry bundleBlob) []finding.Finding {
	named, hasVersion := versionInName(entry.Value.Name)
	actual, err := semver.Parse(entry.declared.Version)
	if !hasVersion || err != nil {
		return nil
	}

	core := named.FinalizeVersion()
	if core == "0.0.0" || core == actual.FinalizeVersion() {
		return nil
	}
	return []finding.Finding{entry.declaredAt("version").Warnf("%s has the version %s", entry.Value.Name, actual)}
}

// compareWithEmbeddedCSV leaves the images out: mirroring rewrites an entry's, and leaves the CSV as it was.
func compareWithEmbeddedCSV(entry bundleBlob) []finding.Finding {
	var csv v1alpha1.ClusterServiceVersion
	if err := json.Unmarshal([]byte(entry.Value.CsvJSON), &csv); err != nil {
		return nil // most entries embed none
	}

	c := comparison{entry: entry, other: "the CSV that it embeds"}
	c.compareCSV(summarizeCSV(&csv))
	return c.found
}

// comparison gathers the differences between an entry and one other thing.
type comparison struct {
	entry bundleBlob
	other string
	found []finding.Finding
}

func (c *comparison) report(at finding.Place, format string, args ...any) {
	difference := fmt.Sprintf(format, args...)
	c.found = append(c.found, at.Errorf("%s disagrees with %s: %s", c.entry.Value.Name, c.other, difference))
}

func (c *comparison) compareField(at finding.Place, field, here, there string) {
	if here != there {
		c.report(at, "its %s is %q here and %q there", field, here, there)
	}
}

func (c *comparison) compareCSV(csv csvSummary) {
	entry := c.entry
	c.compareField(entry.At("name"), "name", entry.Value.Name, csv.Name)

	version, err := semver.Parse(entry.declared.Version)
	// opm moves the build metadata of some older bundles into the release.
	buildMoved := len(csv.Version.Build) > 0 && version.EQ(csv.Version)
	if err == nil && !buildMoved {
		c.compareField(entry.declaredAt("version"), "version", entry.declared.Version, csv.Version.String())
		c.compareField(entry.declaredAt("release"), "release", entry.declared.Release, csv.Release)
	}

	for _, api := range csv.owned {
		if !slices.Contains(entry.properties.GVKs, api) {
			c.report(entry.At("properties"), "no olm.gvk property has %s/%s %s", api.Group, api.Version, api.Kind)
		}
	}

	for _, metadata := range entry.properties.CSVMetadatas {
		at := load.PropertyAt(entry.Blob, property.TypeCSVMetadata, "")
		c.compareField(at, "minKubeVersion", metadata.MinKubeVersion, csv.minKubeVersion)
		c.compareField(at, "list of install modes", supportedModes(metadata.InstallModes), supportedModes(csv.installModes))
	}
}

// compareRest compares what takes the whole bundle to know.
func (c *comparison) compareRest(b *CheckedBundle) {
	entry := c.entry
	c.compareField(entry.At("package"), "package", entry.Value.Package, b.pkg)

	for _, api := range entry.properties.GVKs {
		if !slices.Contains(b.served, api) {
			c.report(entry.At("properties"), "the bundle does not provide %s/%s %s", api.Group, api.Version, api.Kind)
		}
	}

	for _, image := range b.relatedImages {
		if !listsImage(entry.Value.RelatedImages, image) {
			c.report(entry.At("relatedImages"), "relatedImages lacks %s", image.Image)
		}
	}
}

// listsImage lets a digest stand for the tag of the same name: which digest that is, only a registry knows.
func listsImage(list []declcfg.RelatedImage, image v1alpha1.RelatedImage) bool {
	return slices.ContainsFunc(list, func(listed declcfg.RelatedImage) bool {
		otherForm := listed.Name == image.Name && imageref.Pinned(listed.Image) != imageref.Pinned(image.Image)
		return listed.Image == image.Image || otherForm
	})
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
