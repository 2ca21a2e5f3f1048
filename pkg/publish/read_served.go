package publish

import (
	"context"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/oci"
)

// Served is the catalog as a cluster finds it. It need not be fit to build on.
type Served struct {
	Catalog
	// RunsOPM says that the image serves itself.
	RunsOPM bool
}

// Served reads "latest".
func (r Reader) Served(ctx context.Context) (Served, error) {
	var served Served
	err := r.Client.Read(ctx, r.Repos.Latest(), func(artifact oci.Artifact) (err error) {
		served, err = describeServed(artifact, r.Package)
		return err
	})
	return served, explainForeign(err)
}

func describeServed(artifact oci.Artifact, pkg string) (Served, error) {
	files, err := oci.OwnFiles(artifact)
	if err != nil {
		return Served{}, err
	}
	found := Catalog{State: catalog.State{YAML: files[catalog.PackageFile(pkg)]}}
	found.Entries, err = catalog.ReadEntries(found.YAML, pkg)
	if err != nil {
		return Served{}, err
	}
	if len(found.Entries) == 0 {
		return Served{}, fmt.Errorf("it is not a catalog of %s, so %w", pkg, oci.ErrForeign)
	}
	whole, _ := catalog.ReadState(files, pkg) // a cluster does without the record too
	found.Record = whole.Record

	digest, err := artifact.Digest()
	if err != nil {
		return Served{}, err
	}
	found.Digest = digest.String()
	serves, err := ServesItself(artifact)
	return Served{Catalog: found, RunsOPM: serves}, err
}

// ServesItself reports whether a catalog's image has a program to run.
func ServesItself(artifact oci.Artifact) (bool, error) {
	first, err := oci.First(artifact)
	if err != nil {
		return false, err
	}
	file, err := first.ConfigFile()
	if err != nil {
		return false, err
	}
	return len(file.Config.Entrypoint) > 0, nil
}
