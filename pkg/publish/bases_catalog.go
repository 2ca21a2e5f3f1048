package publish

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/oci"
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
