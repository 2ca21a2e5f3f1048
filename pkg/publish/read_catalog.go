package publish

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Catalog is the catalog that a run builds on. The zero Catalog stands for a registry with none.
type Catalog struct {
	// State holds all that the log does, whatever "latest" shows.
	catalog.State
	// Digest is that of the image which holds State. Where the log has forked there is none, and it is one side's.
	Digest string
	// Lineage is for the record of the next catalog.
	Lineage *catalog.Lineage

	// Latest is the digest that "latest" points to, or empty where there is no such tag. Offered are its builds.
	Latest  string
	Offered []version.Version
	// Ahead are the permanent tags that hold what "latest" lacks. Dropped are those of them that State leaves out.
	Ahead, Dropped []string
}

// Forked reports whether State is a merge that no image holds yet.
func (c Catalog) Forked() bool { return c.Lineage != nil && len(c.Lineage.Parents) > 1 }

// IsServed reports whether "latest" holds State.
func (c Catalog) IsServed() bool { return c.Latest != "" && len(c.Ahead) == 0 }

// sources returns the digests of the images that State comes from.
func (c Catalog) sources() []string {
	if c.Forked() {
		return c.Lineage.Parents
	}
	return []string{c.Digest}
}

// CatalogFile is where a catalog image holds a package.
func CatalogFile(pkg string) string { return path.Join(oci.ConfigsDir, pkg, catalog.FileName) }

// Catalog reads "latest" and the log, and merges what they hold.
func (r Reader) Catalog(ctx context.Context) (Catalog, error) {
	var read []head
	served, err := r.catalogAt(ctx, r.Repos.Latest())
	switch {
	case err == nil:
		read = []head{{State: served.State, digest: served.Digest}}
	case !errors.Is(err, registry.ErrNotFound):
		return Catalog{}, err
	}

	log, err := r.log(ctx)
	if err != nil {
		return Catalog{}, err
	}
	read, err = r.withLog(ctx, read, log)
	if err != nil {
		return Catalog{}, err
	}

	heads := headsAmong(read, served.Digest)
	found := Catalog{Lineage: lineageAfter(heads, log), Latest: served.Digest, Offered: served.Entries.Versions()}
	if len(heads) == 0 {
		return found, nil
	}

	state, dropped := merged(heads)
	found.State, found.Digest = state, heads[0].digest
	for _, h := range heads {
		tag := r.Repos.Permanent(h.Newest(), h.digest)
		if h.digest != served.Digest {
			found.Ahead = append(found.Ahead, tag)
		}
		if slices.Contains(dropped, h.digest) {
			found.Dropped = append(found.Dropped, tag)
		}
	}
	return found, nil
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
