package published

import (
	"context"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/image"
)

// Served is the catalog as a cluster finds it. Unlike Catalog, it need not be fit to build on.
type Served struct {
	Digest  string
	Entries catalog.Entries
	// RunsOPM says that the image serves itself.
	RunsOPM bool
}

// Served reads "latest".
func (r Reader) Served(ctx context.Context) (Served, error) {
	var served Served
	err := r.Client.Read(ctx, r.Repos.Latest(), func(artifact image.Artifact) (err error) {
		served, err = describeServed(artifact, r.Package)
		return err
	})
	return served, err
}

func describeServed(artifact image.Artifact, pkg string) (Served, error) {
	files, err := image.OwnFiles(artifact)
	if err != nil {
		return Served{}, err
	}
	entries, err := catalog.ReadEntries(files[CatalogFile(pkg)], pkg)
	if err != nil {
		return Served{}, err
	}
	if len(entries) == 0 {
		return Served{}, fmt.Errorf("it is not a catalog of %s that this tool made", pkg)
	}

	digest, err := artifact.Digest()
	if err != nil {
		return Served{}, err
	}
	first, err := image.First(artifact)
	if err != nil {
		return Served{}, err
	}
	file, err := first.ConfigFile()
	if err != nil {
		return Served{}, err
	}
	return Served{Digest: digest.String(), Entries: entries, RunsOPM: len(file.Config.Entrypoint) > 0}, nil
}
