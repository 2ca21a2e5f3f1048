package publish

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/registry"
)

// Catalog returns the bases of a catalog's image. It refuses an image on which clusters would not get
// the catalog that was validated, and that alone.
func (b Bases) Catalog(ctx context.Context, reference string, platforms []oci.Platform) ([]oci.Base, error) {
	bases, err := b.Pull(ctx, reference, platforms)
	if err != nil || reference == catalog.BuiltinBase || reference == catalog.NoBase {
		return bases, err
	}

	for _, base := range bases {
		if err := checkCatalogBase(base); err != nil {
			return nil, fmt.Errorf("the catalog cannot be built on %s (%s): %w\nGive --catalog-base a plain opm image, or %s", reference, base.Platform, err, catalog.BuiltinBase)
		}
	}
	return bases, nil
}

// Next returns the bases that a record asks for. Where they are those from before, it also returns what that image says of itself.
func (b Bases) Next(ctx context.Context, before Snapshot, record catalog.Record) ([]oci.Base, oci.About, error) {
	if record.Base == catalog.KeptBase {
		return b.Kept(ctx, before.Reader, before.Catalog)
	}
	bases, err := b.Catalog(ctx, record.Base, record.Platforms)
	return bases, oci.About{}, err
}

// Kept returns the bases of a published catalog, and what its image says of itself. One that another tool has built
// keeps its opm. If that cannot be told apart from the catalog's files, our own server takes its place.
func (b Bases) Kept(ctx context.Context, r Reader, c Catalog) ([]oci.Base, oci.About, error) {
	earlier, err := registry.Open(ctx, r.Client, imageref.Pin(r.Repos.Catalog, c.Digest))
	if err != nil {
		return nil, oci.About{}, err
	}
	if !c.Foreign {
		return oci.Unpack(earlier)
	}

	dir, err := oci.Label(earlier, oci.ConfigsLabel)
	if err != nil {
		return nil, oci.About{}, err
	}
	bases, err := oci.BasesBelow(earlier, dir)
	if err != nil {
		return nil, oci.About{}, err
	}

	isUnfit := func(base oci.Base) bool {
		isScratch := len(base.Layers()) == 0 && len(base.Command()) == 0
		return !isScratch && checkCatalogBase(base) != nil
	}
	if len(bases) == 0 || slices.ContainsFunc(bases, isUnfit) {
		b.Progress.Say(fmt.Sprintf("%s has no plain opm below its files, so the new catalog is built on %s", r.Repos.Latest(), DefaultBase()))
		bases, err = b.Catalog(ctx, DefaultBase(), b.Platforms.List)
	}
	return bases, oci.About{}, err
}

func checkCatalogBase(base oci.Base) error {
	files, err := base.Files()
	if err != nil {
		return err
	}

	if files.HasAnyIn("/" + oci.ConfigsDir) {
		return fmt.Errorf("it has files in /%s, which would be served too", oci.ConfigsDir)
	}

	command := base.Command()
	if len(command) == 0 {
		command = []string{"/bin/opm"}
	}
	if len(command) > 1 || path.Base(command[0]) != "opm" {
		return fmt.Errorf("it starts %q, and not opm", strings.Join(command, " "))
	}

	places := []string{command[0]}
	if !path.IsAbs(command[0]) {
		places = nil
		for dir := range strings.SplitSeq(cmp.Or(base.Env("PATH"), "/usr/local/bin:/usr/bin:/bin"), ":") {
			places = append(places, path.Join(dir, command[0]))
		}
	}
	if !slices.ContainsFunc(places, files.Has) {
		return fmt.Errorf("it has no %s", command[0])
	}
	return nil
}
