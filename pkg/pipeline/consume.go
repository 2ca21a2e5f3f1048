package pipeline

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/image"
	"github.com/agones-operator/agones-olm/pkg/install"
	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Offer returns the versions to install or export from: those of the named registry, or else the project's.
// Only if the project lacks the wanted version does it turn to the config's registry, and it says so.
func (p *Project) Offer(ctx context.Context, host string, wanted *version.Version) (*install.Offer, error) {
	if host != "" {
		return p.publishedOffer(ctx, host)
	}
	versions, err := p.Versions()
	if err != nil {
		return nil, err
	}
	lacking := "chart of " + p.Config.Chart.Name
	if wanted != nil {
		lacking = fmt.Sprint(p.Config.Chart.Name, " ", wanted)
	}
	if len(versions) == 0 || wanted != nil && !slices.Contains(versions, *wanted) {
		p.Progress.Say(fmt.Sprintf("The project has no %s and no --registry is given, so reading %s", lacking, p.Config.Registry))
		return p.publishedOffer(ctx, p.Config.Registry)
	}
	return &install.Offer{
		Origin: "the project", CatalogImage: p.Config.CatalogRepository(p.Config.Registry) + ":latest", Graph: graph.Layout(p.Config.Package, versions),
		Bundle: func(_ context.Context, v version.Version) (*bundle.Bundle, error) {
			source, err := p.Source(v)
			if err != nil {
				return nil, err
			}
			return source.Bundle, nil
		},
	}, nil
}

func (p *Project) publishedOffer(ctx context.Context, host string) (*install.Offer, error) {
	pkg := p.Config.Package
	offer := &install.Offer{Origin: host, CatalogImage: p.Config.CatalogRepository(host) + ":latest"}
	var entries catalog.Entries
	err := p.Registry.Read(ctx, offer.CatalogImage, func(artifact image.Artifact) error {
		files, err := image.OwnFiles(artifact)
		if err != nil {
			return err
		}
		if entries, err = catalog.ReadEntries(files[path.Join(image.ConfigsDir, pkg, catalog.FileName)], pkg); err != nil {
			return err
		} else if len(entries) == 0 {
			return fmt.Errorf("it is not a catalog of %s that this tool made", pkg)
		}
		return describeCatalog(offer, artifact)
	})
	if errors.Is(err, registry.ErrNotFound) || errors.Is(err, registry.ErrDenied) {
		return nil, fmt.Errorf("%w\nCheck --registry and your login, or publish there first with \"agones-olm release --registry %s\"", err, host)
	} else if err != nil {
		return nil, err
	}
	// The edges of a published catalog are a function of its versions.
	offer.Graph = graph.Layout(pkg, entries.Versions())
	offer.Bundle = func(ctx context.Context, v version.Version) (b *bundle.Bundle, err error) {
		err = p.Registry.Read(ctx, entries[v].Image(), func(artifact image.Artifact) error {
			var files fileset.Set
			if files, err = image.OwnFiles(artifact); err == nil {
				b, err = bundle.Read(files)
			}
			return err
		})
		return b, err
	}
	return offer, nil
}

func describeCatalog(offer *install.Offer, artifact image.Artifact) error {
	digest, err := artifact.Digest()
	if err != nil {
		return err
	}
	first, err := image.First(artifact)
	if err != nil {
		return err
	}
	file, err := first.ConfigFile()
	if err == nil {
		offer.CatalogDigest, offer.CatalogServes = digest.String(), len(file.Config.Entrypoint) > 0
	}
	return err
}
