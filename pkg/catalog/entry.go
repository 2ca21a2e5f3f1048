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
	return Entry{text, b.Image, b.RelatedImages, slices.ContainsFunc(b.Properties, func(p property.Property) bool {
		return p.Type == property.TypeBundleObject
	})}
}

// Entries holds a package's bundles.
type Entries map[version.Version]Entry

// NewEntry describes the bundle in image as "opm render" would.
func NewEntry(cfg *config.Config, csv *v1alpha1.ClusterServiceVersion, image string) (Entry, error) {
	b := declcfg.Bundle{Schema: declcfg.SchemaBundle, Name: csv.Name, Package: cfg.Package, Image: image}
	for _, owned := range csv.Spec.CustomResourceDefinitions.Owned {
		_, group, _ := strings.Cut(owned.Name, ".")
		b.Properties = append(b.Properties, property.MustBuildGVK(group, owned.Version, owned.Kind))
	}
	slices.SortFunc(b.Properties, func(a, b property.Property) int { return slices.Compare(a.Value, b.Value) })
	var release []string
	for _, part := range csv.Spec.Release.Release {
		release = append(release, part.String())
	}
	b.Properties = append(b.Properties, property.MustBuildPackageRelease(cfg.Package, csv.Spec.Version.String(), strings.Join(release, ".")))
	if cfg.Catalog.BundleObjects {
		// The console reads only the CSV from a catalog; OLM takes the rest from the image.
		// With the CRDs too, Agones's catalog would pass 80 MB.
		object, err := json.Marshal(csv)
		if err != nil {
			return Entry{}, err
		}
		b.Properties = append(b.Properties, property.MustBuildBundleObject(object))
	} else {
		b.Properties = append(b.Properties, property.MustBuildCSVMetadata(*csv))
	}
	b.RelatedImages = []declcfg.RelatedImage{{Image: image}}
	for _, related := range csv.Spec.RelatedImages {
		b.RelatedImages = append(b.RelatedImages, declcfg.RelatedImage{Name: related.Name, Image: related.Image})
	}
	slices.SortFunc(b.RelatedImages, func(a, b declcfg.RelatedImage) int { return cmp.Compare(a.Image, b.Image) })
	text, err := write(declcfg.DeclarativeConfig{Bundles: []declcfg.Bundle{b}})
	return entryOf(b, text), err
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

// HasObjects reports whether the entry is in the olm.bundle.object form.
func (e Entry) HasObjects() bool { return e.hasObjects }

// Digest identifies the entry's text.
func (e Entry) Digest() string { return fmt.Sprintf("%x", sha256.Sum256(e.text))[:24] }

// identity reads a bundle's olm.package property, and leaves the large ones unparsed.
func identity(b declcfg.Bundle) (property.Package, error) {
	var id property.Package
	for _, p := range b.Properties {
		if p.Type == property.TypePackage {
			if err := json.Unmarshal(p.Value, &id); err != nil {
				return id, fmt.Errorf("bundle %s: %s: %w", b.Name, p.Type, err)
			}
			return id, nil
		}
	}
	return id, fmt.Errorf("bundle %s has no %s property", b.Name, property.TypePackage)
}

func versionOf(b declcfg.Bundle) (version.Version, error) {
	id, err := identity(b)
	if err != nil {
		return version.Version{}, err
	}
	return version.Parse(strings.TrimSuffix(id.Version+"-"+id.Release, "-"))
}
