package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Catalog is the catalog that a release builds on. The zero Catalog stands for a registry with none.
type Catalog struct {
	catalog.State
	// Latest is the digest that "latest" points to, or empty where there is no such tag.
	Latest string
	// Recovered is the permanent tag that was read in place of a missing "latest".
	Recovered string
	// Digest is that of the image which was read.
	Digest string
}

// CatalogFile is where a catalog image holds a package.
func CatalogFile(pkg string) string { return path.Join(oci.ConfigsDir, pkg, catalog.FileName) }

// Catalog reads "latest" or, where that tag is gone, the newest catalog that has a permanent tag.
func (r Reader) Catalog(ctx context.Context) (Catalog, error) {
	found, err := r.catalogAt(ctx, r.Repos.Latest())
	if errors.Is(err, registry.ErrNotFound) {
		return r.newestPermanent(ctx)
	}
	found.Latest = found.Digest
	return found, err
}

// CatalogAt reads the catalog with that digest.
func (r Reader) CatalogAt(ctx context.Context, digest string) (Catalog, error) {
	return r.catalogAt(ctx, imageref.Pin(r.Repos.Catalog, digest))
}

func (r Reader) catalogAt(ctx context.Context, reference string) (Catalog, error) {
	pulled, err := r.Pull(ctx, reference)
	if err != nil {
		return Catalog{}, explainForeign(err)
	}
	found, err := parseCatalog(pulled.Files, r.Package)
	if err != nil {
		return Catalog{}, explainForeign(fmt.Errorf("reading %s: %w", reference, err))
	}
	found.Digest = imageref.Digest(pulled.Reference)
	return found, nil
}

func explainForeign(err error) error {
	if errors.Is(err, oci.ErrForeign) {
		return fmt.Errorf("%w\nThat is foreign content, perhaps another project's, and it is left alone. Name a registry and namespace of your own", err)
	}
	return err
}

func parseCatalog(files fileset.Set, pkg string) (Catalog, error) {
	data := files[CatalogFile(pkg)]
	if data == nil || len(files.Sub(oci.ConfigsDir)) != 1 {
		return Catalog{}, fmt.Errorf("it is not a catalog of %s alone, so %w", pkg, oci.ErrForeign)
	}

	var err error
	found := Catalog{State: catalog.State{YAML: data}}
	if recorded, exists := files[catalog.RecordFile]; exists {
		found.Record, err = catalog.ParseRecord(recorded)
		if err != nil {
			return Catalog{}, err
		}
	}
	found.Entries, err = catalog.ReadEntries(data, pkg)
	if err == nil && len(found.Entries) == 0 {
		err = fmt.Errorf("it lists no bundle, so %w", oci.ErrForeign)
	}
	return found, err
}

// newestPermanent relies on what a catalog knows only ever growing: the newest has the highest tag, and the most builds.
func (r Reader) newestPermanent(ctx context.Context) (Catalog, error) {
	tags, err := r.Client.Tags(ctx, r.Repos.Catalog)
	if err != nil {
		return Catalog{}, err
	}

	var newest Catalog
	for _, tag := range withHighestHead(tags) {
		reference := r.Repos.Catalog + ":" + tag
		found, err := r.catalogAt(ctx, reference)
		if err != nil {
			return Catalog{}, err
		}
		if compareAge(found, newest) > 0 {
			newest = found
			newest.Recovered = reference
		}
	}
	return newest, nil
}

func compareAge(a, b Catalog) int {
	return cmp.Or(cmp.Compare(len(a.Known()), len(b.Known())), cmp.Compare(a.Record.Generation, b.Record.Generation))
}

func withHighestHead(tags []string) []string {
	byHead := map[version.Version][]string{}
	for _, tag := range tags {
		if head, permanent := registry.HeadOf(tag); permanent {
			byHead[head] = append(byHead[head], tag)
		}
	}
	if len(byHead) == 0 {
		return nil
	}
	highest := slices.MaxFunc(slices.Collect(maps.Keys(byHead)), version.Version.Compare)
	return slices.Sorted(slices.Values(byHead[highest]))
}
