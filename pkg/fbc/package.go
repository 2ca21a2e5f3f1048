package fbc

import (
	"fmt"
	"slices"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/graph"
)

// Package is one package as it is to be saved. It has no channel where the catalog lacks it.
type Package struct {
	graph.Package
	Bundles      []Bundle
	Deprecations []declcfg.DeprecationEntry
	History

	// Before is the graph that was read.
	Before graph.Package
	// Template is the file of the basic template that holds the package, or empty for a rendered catalog.
	Template string

	files fileset.Set
	blobs []blob
	// read has the blobs that we know, decoded.
	read *declcfg.DeclarativeConfig
	icon *declcfg.Icon
}

// Bundle is a bundle's blob.
type Bundle struct {
	declcfg.Bundle
	isNew bool
}

// History is what a catalog's image remembers of a package, outside the folder that opm reads.
type History struct {
	Withdrawn []Withdrawal `json:"withdrawn,omitempty"`
	// Mirrored says that clusters pull the package's images from copies beside the catalog.
	// WithOperands says that those include the images that its bundles run.
	Mirrored     bool `json:"mirrored,omitempty"`
	WithOperands bool `json:"withOperands,omitempty"`
}

// Open reads a package of a rendered catalog.
func Open(files fileset.Set, name string) (*Package, error) {
	p := &Package{files: files}
	err := scan(files, name, func(b blob) error {
		if !b.inTemplate && b.owner() == name {
			p.blobs = append(p.blobs, b)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return p, p.decode(name, nil)
}

// renderer gives the blobs of the bundles in some images.
type renderer func(images []string) ([]declcfg.Bundle, error)

// openTemplate reads a package of the basic template in one of the files.
func openTemplate(files fileset.Set, template, name string, render renderer) (*Package, error) {
	blobs, err := blobsIn(template, files[template], templateSchema)
	if err != nil {
		return nil, err
	}
	p := &Package{files: files, Template: template, blobs: blobs}
	return p, p.decode(name, render)
}

func (p *Package) decode(name string, render renderer) (err error) {
	var metas []*declcfg.Meta
	for _, b := range p.blobs {
		if b.owner() == name || b.Schema == declcfg.SchemaBundle {
			metas = append(metas, &b.Meta)
		}
	}
	p.read, err = declcfg.LoadSlice(metas)
	if err != nil {
		return fmt.Errorf("reading the package %s: %w", name, err)
	}
	if render != nil {
		if err := p.renderBundles(name, render); err != nil {
			return err
		}
	}

	p.Package = graph.Package{Name: name}
	if found := catalog.Graph(p.read); len(found) > 0 {
		p.Package = found[0]
	} else if len(p.read.Channels)+len(p.read.Bundles) > 0 {
		return fmt.Errorf("the catalog has parts of the package %s, and not its %s blob", name, declcfg.SchemaPackage)
	}
	p.Before = p.Package
	for _, b := range p.read.Bundles {
		p.Bundles = append(p.Bundles, Bundle{Bundle: b})
	}
	p.Deprecations = catalog.DeprecationsIn(*p.read)
	return nil
}

// renderBundles fills in a template's bundles, of which it has only the images.
func (p *Package) renderBundles(name string, render renderer) error {
	var images []string
	if len(p.read.Channels) > 0 {
		for _, b := range p.read.Bundles {
			images = append(images, b.Image)
		}
	}
	rendered, err := render(images)
	if err != nil {
		return fmt.Errorf("%s names its bundles only by image, and their versions are needed: %w", p.Template, err)
	}
	p.read.Bundles = slices.DeleteFunc(rendered, func(b declcfg.Bundle) bool { return b.Package != name })
	return nil
}

// Exists reports whether the catalog has the package.
func (p *Package) Exists() bool { return len(p.read.Packages) > 0 }

// Bundle returns the bundle of that name.
func (p *Package) Bundle(name string) (Bundle, bool) {
	i := slices.IndexFunc(p.Bundles, func(b Bundle) bool { return b.Name == name })
	if i < 0 {
		return Bundle{}, false
	}
	return p.Bundles[i], true
}

// Deprecation returns the message of a deprecated bundle, or nothing.
func (p *Package) Deprecation(name string) string {
	if i := slices.IndexFunc(p.Deprecations, deprecates(declcfg.SchemaBundle, name)); i >= 0 {
		return p.Deprecations[i].Message
	}
	return ""
}

func deprecates(schema, name string) func(declcfg.DeprecationEntry) bool {
	return func(e declcfg.DeprecationEntry) bool { return e.Reference.Schema == schema && e.Reference.Name == name }
}

// Runs returns the images that the bundle names, apart from its own.
func (b Bundle) Runs() []string {
	var images []string
	for _, related := range b.RelatedImages {
		if related.Image != b.Image && related.Image != "" {
			images = append(images, related.Image)
		}
	}
	return images
}
