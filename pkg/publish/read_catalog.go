package publish

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/fbc"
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
	// Permanent is that image's tag in the log, if it has one.
	Permanent string
	// Foreign says that another tool has built that image.
	Foreign bool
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

// isBuiltOn reports whether State is one change after the catalog with that digest.
func (c Catalog) isBuiltOn(digest string) bool {
	return !c.Forked() && c.Record.Lineage != nil && slices.Equal(c.Record.Lineage.Parents, []string{digest})
}

// sources returns the digests of the images that State comes from.
func (c Catalog) sources() []string {
	if c.Forked() {
		return c.Lineage.Parents
	}
	return []string{c.Digest}
}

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
	if served.Foreign && len(heads) > 1 && heads[0].digest == served.Digest {
		return Catalog{}, fmt.Errorf("another tool has replaced %s, which may have lost the bundles and withdrawals of %s\n"+
			"To go on from that one, point the tag at it. To start anew, use another tag", r.Repos.Latest(), tagOf(log, heads[1].digest))
	}

	found := Catalog{Lineage: lineageAfter(heads, log), Latest: served.Digest, Offered: served.Entries.Versions()}
	if len(heads) == 0 {
		return found, nil
	}

	state, dropped := merged(heads)
	found.State, found.Digest, found.Permanent = state, heads[0].digest, tagOf(log, heads[0].digest)
	found.Foreign = served.Foreign && found.Digest == served.Digest
	for _, h := range heads {
		tag := tagOf(log, h.digest)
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

func (r Reader) catalogAt(ctx context.Context, reference string) (found Catalog, err error) {
	err = r.Client.Read(ctx, reference, func(artifact oci.Artifact) (err error) {
		found, err = r.unpackCatalog(artifact)
		return err
	})
	return found, explainForeign(err)
}

func explainForeign(err error) error {
	if errors.Is(err, oci.ErrForeign) {
		return fmt.Errorf("%w\nThat is foreign content, perhaps another project's, and it is left alone. Name a registry and namespace of your own", err)
	}
	return err
}

// MaxCatalog is the limit on a catalog's files together.
const MaxCatalog = 500 << 20

func (r Reader) unpackCatalog(artifact oci.Artifact) (Catalog, error) {
	digest, err := artifact.Digest()
	if err != nil {
		return Catalog{}, err
	}
	ours, err := isOurs(artifact)
	if err != nil {
		return Catalog{}, err
	}

	found := Catalog{Digest: digest.String(), Foreign: !ours}
	if found.Foreign {
		found.State, err = r.unpackForeign(artifact)
	} else {
		found.State, err = r.unpackOurs(artifact)
	}
	if err != nil || r.Package == "" || len(found.Entries) > 0 {
		return found, err
	}

	if !r.Joins {
		return Catalog{}, r.notAlone()
	}
	theirs, err := fbc.Open(found.Rest.Sub(oci.ConfigsDir), r.Package)
	if err == nil && theirs.Exists() {
		err = fmt.Errorf("it has a package %s that no release has made, so %w", r.Package, oci.ErrForeign)
	}
	return found, err
}

func (r Reader) notAlone() error {
	return fmt.Errorf("it is not a catalog of %s alone, and the config does not name it under repositories.catalog, so %w", r.Package, oci.ErrForeign)
}

func (r Reader) unpackOurs(artifact oci.Artifact) (catalog.State, error) {
	files, err := oci.OwnFiles(artifact)
	if err != nil {
		return catalog.State{}, err
	}
	return catalog.ReadState(files, r.Package)
}

func (r Reader) unpackForeign(artifact oci.Artifact) (catalog.State, error) {
	if r.Package != "" && !r.Joins {
		return catalog.State{}, r.notAlone()
	}
	dir, err := oci.Label(artifact, oci.ConfigsLabel)
	if err != nil {
		return catalog.State{}, err
	}
	if dir == "" {
		return catalog.State{}, fmt.Errorf(`it is no file-based catalog, which has the label %s ("opm migrate" converts one in SQLite), so %w`, oci.ConfigsLabel, oci.ErrForeign)
	}

	files, err := oci.FilesIn(artifact, MaxCatalog, dir)
	if relative := strings.TrimPrefix(path.Clean("/"+dir), "/"); relative != "" {
		files = files.Sub(relative)
	}
	return catalog.State{Rest: files.Under(oci.ConfigsDir), Record: catalog.Record{Base: catalog.KeptBase}}, err
}
