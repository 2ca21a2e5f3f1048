package catalog

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Entry is one bundle's record in a catalog. It is kept as text, so that a published one is carried over
// byte for byte, and a long history costs little to write again.
type Entry struct {
	text       []byte
	image      string
	related    []declcfg.RelatedImage
	hasObjects bool
}

func entryOf(b declcfg.Bundle, text []byte) Entry {
	return Entry{text: text, image: b.Image, related: b.RelatedImages, hasObjects: HasObjects(b)}
}

// HasObjects reports whether a bundle is in the olm.bundle.object form.
func HasObjects(b declcfg.Bundle) bool {
	return slices.ContainsFunc(b.Properties, func(p property.Property) bool { return p.Type == property.TypeBundleObject })
}

// Entries holds a package's bundles.
type Entries map[version.Version]Entry

// NewEntry describes the bundle in image as "opm render" would.
func NewEntry(cfg *config.Config, csv *v1alpha1.ClusterServiceVersion, image string) (Entry, error) {
	return newEntry(cfg.Package, csv, image, cfg.Catalog.BundleObjects)
}

// Alike is NewEntry in the form that e has, whatever a config would ask for.
func (e Entry) Alike(pkg string, csv *v1alpha1.ClusterServiceVersion, image string) (Entry, error) {
	return newEntry(pkg, csv, image, e.hasObjects)
}

func newEntry(pkg string, csv *v1alpha1.ClusterServiceVersion, image string, asObject bool) (Entry, error) {
	listing, err := listingProperty(csv, asObject)
	if err != nil {
		return Entry{}, err
	}
	b := declcfg.Bundle{
		Schema:        declcfg.SchemaBundle,
		Name:          csv.Name,
		Package:       pkg,
		Image:         image,
		Properties:    append(apiProperties(csv), packageProperty(pkg, csv), listing),
		RelatedImages: relatedImages(csv, image),
	}

	text, err := write(declcfg.DeclarativeConfig{Bundles: []declcfg.Bundle{b}})
	if err != nil {
		return Entry{}, err
	}
	return entryOf(b, text), nil
}

func apiProperties(csv *v1alpha1.ClusterServiceVersion) []property.Property {
	var properties []property.Property
	for _, owned := range csv.Spec.CustomResourceDefinitions.Owned {
		_, group, _ := strings.Cut(owned.Name, ".")
		properties = append(properties, property.MustBuildGVK(group, owned.Version, owned.Kind))
	}

	slices.SortFunc(properties, func(a, b property.Property) int { return slices.Compare(a.Value, b.Value) })
	return properties
}

func packageProperty(pkg string, csv *v1alpha1.ClusterServiceVersion) property.Property {
	var release []string
	for _, part := range csv.Spec.Release.Release {
		release = append(release, part.String())
	}
	return property.MustBuildPackageRelease(pkg, csv.Spec.Version.String(), strings.Join(release, "."))
}

// listingProperty holds what the console shows of a bundle.
func listingProperty(csv *v1alpha1.ClusterServiceVersion, asObject bool) (property.Property, error) {
	if !asObject {
		return property.MustBuildCSVMetadata(*csv), nil
	}

	// The console reads only the CSV from a catalog; OLM takes the rest from the image.
	// With the CRDs too, Agones's catalog would pass 80 MB.
	object, err := json.Marshal(csv)
	if err != nil {
		return property.Property{}, err
	}
	return property.MustBuildBundleObject(object), nil
}

func relatedImages(csv *v1alpha1.ClusterServiceVersion, bundleImage string) []declcfg.RelatedImage {
	images := []declcfg.RelatedImage{{Image: bundleImage}}
	for _, related := range csv.Spec.RelatedImages {
		images = append(images, declcfg.RelatedImage{Name: related.Name, Image: related.Image})
	}

	slices.SortFunc(images, func(a, b declcfg.RelatedImage) int { return cmp.Compare(a.Image, b.Image) })
	return images
}

// Image is the bundle's image.
func (e Entry) Image() string { return e.image }

// RelatedImage returns the related image of that name, or "".
func (e Entry) RelatedImage(name string) string {
	for _, related := range e.related {
		if related.Name == name {
			return related.Image
		}
	}
	return ""
}

// Runs returns the operator's image and the operands.
func (e Entry) Runs() []string {
	var images []string
	for _, related := range e.related {
		if related.Image != e.image {
			images = append(images, related.Image)
		}
	}
	return images
}

// HasObjects reports whether the entry is in the olm.bundle.object form.
func (e Entry) HasObjects() bool { return e.hasObjects }

// Digest identifies the entry's text.
func (e Entry) Digest() string { return fmt.Sprintf("%x", sha256.Sum256(e.text))[:24] }

// identity reads a bundle's olm.package property, and leaves the large ones unparsed.
func identity(b declcfg.Bundle) (property.Package, error) {
	i := slices.IndexFunc(b.Properties, func(p property.Property) bool { return p.Type == property.TypePackage })
	if i < 0 {
		return property.Package{}, fmt.Errorf("bundle %s has no %s property", b.Name, property.TypePackage)
	}

	var id property.Package
	if err := json.Unmarshal(b.Properties[i].Value, &id); err != nil {
		return property.Package{}, fmt.Errorf("bundle %s: %s: %w", b.Name, property.TypePackage, err)
	}
	return id, nil
}

func versionOf(b declcfg.Bundle) (version.Version, error) {
	id, err := identity(b)
	if err != nil {
		return version.Version{}, err
	}
	if id.Release == "" {
		return version.Parse(id.Version)
	}
	return version.Parse(id.Version + "-" + id.Release)
}
