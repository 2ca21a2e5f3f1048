package load

import (
	"slices"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
)

// Catalog is a file-based catalog, parsed once for all rules.
type Catalog struct {
	Name string
	// Packages are sorted by name.
	Packages []*Package
	CatalogFaults

	// documents has the blobs of each file, by its name in findings.
	documents map[string][]Document
}

// CatalogFaults is what was noticed while a catalog's files were read.
type CatalogFaults struct {
	// Unreadable is what nobody can read, Misread what only opm cannot, and Doubtful what opm passes over.
	Unreadable, Misread, Doubtful []finding.Finding
}

// Origin is the catalog's folder or file.
func (c *Catalog) Origin() finding.Place { return finding.In(c.Name) }

// Usable reports whether every file was read.
func (c *Catalog) Usable() bool { return len(c.Unreadable) == 0 }

// Package returns the package of that name, or nil.
func (c *Catalog) Package(name string) *Package {
	for _, p := range c.Packages {
		if p.Name == name {
			return p
		}
	}
	return nil
}

// Blob is one document of a catalog.
type Blob[T any] struct {
	Document
	Value T
}

// Blobs holds documents by their schema.
type Blobs struct {
	// Declarations are the blobs of schema olm.package.
	Declarations []Blob[declcfg.Package]
	Channels     []Blob[declcfg.Channel]
	Bundles      []Blob[declcfg.Bundle]
	Deprecations []Blob[declcfg.Deprecation]
}

// Config returns the blobs as opm holds them.
func (b Blobs) Config() declcfg.DeclarativeConfig {
	return declcfg.DeclarativeConfig{
		Packages:     values(b.Declarations),
		Channels:     values(b.Channels),
		Bundles:      values(b.Bundles),
		Deprecations: values(b.Deprecations),
	}
}

func values[T any](blobs []Blob[T]) []T {
	all := make([]T, len(blobs))
	for i, b := range blobs {
		all[i] = b.Value
	}
	return all
}

// PropertyAt finds a field in the value of a bundle's first property of that type.
func PropertyAt(b Blob[declcfg.Bundle], typ, field string) finding.Place {
	isWanted := func(p property.Property) bool { return p.Type == typ }
	return b.At("properties[%d].value.%s", slices.IndexFunc(b.Value.Properties, isWanted), field)
}

// Package is every blob that names one package, whether or not the package is declared.
type Package struct {
	Name string
	Blobs
	// Releases has, by name, the version of each bundle whose version is valid.
	Releases map[string]graph.Entry
	// Properties has those of each of the Bundles, or nil where opm cannot parse them.
	Properties []*property.Properties
}

// Origin is the first place that names the package.
func (p *Package) Origin() finding.Place {
	switch {
	case len(p.Declarations) > 0:
		return p.Declarations[0].At("name")
	case len(p.Channels) > 0:
		return p.Channels[0].At("package")
	case len(p.Bundles) > 0:
		return p.Bundles[0].At("package")
	}
	return p.Deprecations[0].At("package")
}

// Channel returns the first channel of that name, or nil.
func (p *Package) Channel(name string) *Blob[declcfg.Channel] {
	for i := range p.Channels {
		if p.Channels[i].Value.Name == name {
			return &p.Channels[i]
		}
	}
	return nil
}

// BundleNames returns a new set of the names of the package's bundles.
func (p *Package) BundleNames() map[string]bool {
	names := map[string]bool{}
	for _, b := range p.Bundles {
		names[b.Value.Name] = true
	}
	return names
}

// index fills in Releases and Properties.
func (p *Package) index() *Package {
	p.Releases = map[string]graph.Entry{}
	for _, b := range p.Bundles {
		parsed, _ := property.Parse(b.Value.Properties) // the rule opm-validate says why
		p.Properties = append(p.Properties, parsed)

		if v, err := b.Value.VersionRelease(); err == nil {
			p.Releases[b.Value.Name] = graph.Entry{Name: b.Value.Name, Version: v.Version, Release: v.Release.String()}
		}
	}

	for _, d := range p.Deprecations {
		for _, entry := range d.Value.Entries {
			release, known := p.Releases[entry.Reference.Name]
			if known && entry.Reference.Schema == declcfg.SchemaBundle {
				release.Deprecated = true
				p.Releases[release.Name] = release
			}
		}
	}
	return p
}
