package publish

import (
	"maps"
	"path"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// ImagesOf returns a build's two images.
func (r Reader) ImagesOf(v version.Version, entry catalog.Entry) (operator, bundle catalog.Image) {
	listed := func(kind catalog.Kind, named, tag string) catalog.Image {
		return catalog.Image{
			Kind:       kind,
			Version:    v,
			Reference:  imageref.Pin(tag, imageref.Digest(named)),
			Tag:        tag,
			Identities: []string{imageref.Repository(named) + ":" + v.Tag()},
		}
	}

	operator = listed(catalog.OperatorKind, entry.RelatedImage(r.Package), r.Repos.OperatorTag(v))
	bundle = listed(catalog.BundleKind, entry.Image(), r.Repos.BundleTag(v))
	bundle.Uses = entry.Runs()
	return operator, bundle
}

// KnownImages is ImagesOf for a build that may have been withdrawn.
func (r Reader) KnownImages(s catalog.State, v version.Version) (operator, bundle catalog.Image) {
	if entry, found := s.Entries[v]; found {
		return r.ImagesOf(v, entry)
	}

	gone := s.Record.Withdrawn[v]
	operator = catalog.Image{Reference: imageref.Pin(r.Repos.Operator, gone.Operator), Identities: []string{r.Repos.OperatorTag(v)}}
	bundle = catalog.Image{Reference: imageref.Pin(r.Repos.Bundle, gone.Bundle), Identities: []string{r.Repos.BundleTag(v)}}
	return operator, bundle
}

// Builds returns the images of every entry, each operator before its bundle.
func (r Reader) Builds(entries catalog.Entries) []catalog.Image {
	var all []catalog.Image
	for _, v := range entries.Versions() {
		operator, bundle := r.ImagesOf(v, entries[v])
		all = append(all, operator, bundle)
	}
	return all
}

// Permanent names a catalog for good.
func (r Reader) Permanent(s catalog.State, digest string) string {
	if len(s.Rest) > 0 {
		return r.Repos.Permanent(nil, digest)
	}
	return r.Repos.Permanent(new(s.Newest()), digest)
}

// CatalogImage returns a catalog's own image.
func (r Reader) CatalogImage(s catalog.State, digest string) catalog.Image {
	return r.catalogImage(s, digest, r.Permanent(s, digest))
}

func (r Reader) catalogImage(s catalog.State, digest, permanent string) catalog.Image {
	listed := catalog.Image{Kind: catalog.CatalogKind, Reference: imageref.Pin(r.Repos.Catalog, digest), Tag: permanent}
	for _, v := range s.Entries.Versions() {
		listed.Version = v
		listed.Uses = append(listed.Uses, s.Entries[v].Image())
	}

	// A mirror's signature policy expects the source's names.
	namespaces := []string{path.Dir(r.Repos.Catalog)}
	if len(s.Entries) > 0 {
		namespaces = slices.Insert(namespaces, 0, Origin(s.Entries))
	}
	for _, namespace := range slices.Compact(namespaces) {
		if namespace != registry.LayoutHost || len(s.Entries) == 0 {
			listed.Identities = append(listed.Identities, namespace+"/"+path.Base(r.Repos.Latest()), namespace+"/"+path.Base(listed.Tag))
		}
	}
	return listed
}

// Origin returns the namespace in which a catalog's newest bundle was published.
func Origin(entries catalog.Entries) string {
	head := slices.MaxFunc(entries.Versions(), version.Version.Compare)
	return path.Dir(imageref.Repository(entries[head].Image()))
}

// Operands returns the images that the entries' charts run, as they name them.
func (r Reader) Operands(entries catalog.Entries) []string {
	operands := map[string]bool{}
	for _, entry := range entries {
		for _, runs := range entry.Runs() {
			if runs != entry.RelatedImage(r.Package) {
				operands[runs] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(operands))
}

// Own returns a published catalog's own image.
func (r Reader) Own(c Catalog) catalog.Image {
	if c.Permanent == "" {
		return r.CatalogImage(c.State, c.Digest)
	}
	return r.catalogImage(c.State, c.Digest, r.Repos.Catalog+":"+imageref.Tag(c.Permanent))
}

// All returns the images of a published catalog's builds, and then its own.
func (r Reader) All(c Catalog) []catalog.Image { return append(r.Builds(c.Entries), r.Own(c)) }
