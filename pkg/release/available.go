package release

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/install"
	"github.com/agones-operator/agones-olm/pkg/mirror"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Available returns the versions to install or export from: those of the named registry, or else the project's.
// Only if the project lacks the wanted version does it turn to the config's registry, and it says so.
func (p *Project) Available(ctx context.Context, host string, wanted *version.Version) (*install.Available, error) {
	if host != "" {
		return p.availableInRegistry(ctx, host)
	}
	versions, err := p.Versions()
	if err != nil {
		return nil, err
	}

	var lacking string
	switch {
	case wanted != nil && !slices.Contains(versions, *wanted):
		lacking = fmt.Sprint(p.Config.Chart.Name, " ", wanted)
	case len(versions) == 0:
		lacking = "chart of " + p.Config.Chart.Name
	default:
		return p.availableInProject(versions), nil
	}
	if p.Config.Registry == config.NoRegistry {
		return nil, fmt.Errorf("the project has no %s: give --registry, where you have published", lacking)
	}
	p.Progress.Say(fmt.Sprintf("The project has no %s and no --registry is given, so reading %s", lacking, p.Config.Registry))
	return p.availableInRegistry(ctx, p.Config.Registry)
}

func (p *Project) availableInProject(versions []version.Version) *install.Available {
	return &install.Available{
		Origin:       "the project",
		CatalogImage: registry.RepositoriesIn(p.Config.Registry, p.Config).Latest(),
		Graph:        graph.Layout(p.Config.Package, versions),
		Deprecated:   catalog.ListingOf(p.Config, catalog.History{}).Deprecated(versions),
		Bundle: func(ctx context.Context, v version.Version) (*bundle.Bundle, error) {
			s, err := p.Source(ctx, v)
			if err != nil {
				return nil, err
			}
			return s.Bundle, nil
		},
		Chart: func(ctx context.Context, v version.Version) (fileset.Set, error) {
			s, err := p.Source(ctx, v)
			if err != nil {
				return nil, err
			}
			return s.Chart, nil
		},
	}
}

func (p *Project) availableInRegistry(ctx context.Context, host string) (*install.Available, error) {
	reader := publish.ReaderFor(p.Config, host, p.Registry)

	served, err := reader.Served(ctx)
	if errors.Is(err, registry.ErrNotFound) || errors.Is(err, registry.ErrDenied) {
		return nil, fmt.Errorf("%w\nCheck --registry and your login, or publish there first with \"agones-olm release --registry %s\"", err, host)
	}
	if err != nil {
		return nil, err
	}
	if err := reader.CheckNames(served.State); err != nil {
		return nil, err
	}

	listing, err := served.Listing()
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", reader.Repos.Latest(), err)
	}
	withdrawn := map[version.Version]string{}
	for v, gone := range served.Record.Withdrawn {
		withdrawn[v] = gone.Reason
	}

	return &install.Available{
		Origin:        host,
		CatalogImage:  reader.Repos.Latest(),
		CatalogDigest: served.Digest,
		CatalogServes: served.RunsOPM,
		Graph:         listing.Layout(p.Config.Package, served.Entries.Versions()),
		Deprecated:    listing.Deprecated(served.Entries.Versions()),
		Withdrawn:     withdrawn,
		Bundle: func(ctx context.Context, v version.Version) (*bundle.Bundle, error) {
			return nearestBundle(ctx, reader, served.Entries[v])
		},
		Chart: func(ctx context.Context, v version.Version) (fileset.Set, error) {
			pulled, err := reader.Operator(ctx, served.Entries[v])
			if errors.Is(err, registry.ErrNotFound) {
				pulled, err = reader.Pull(ctx, served.Entries[v].RelatedImage(reader.Package))
			}
			return operator.Chart(pulled.Files, p.Config), err
		},
	}, nil
}

// nearestBundle takes a mirror's own copies, so that the source is not needed. A catalog that was copied alone has none.
func nearestBundle(ctx context.Context, reader publish.Reader, entry catalog.Entry) (*bundle.Bundle, error) {
	pulled, err := reader.Bundle(ctx, entry)
	source := entry.RelatedImage(reader.Package)
	nearest := imageref.Pin(reader.Repos.Operator, imageref.Digest(source))
	if errors.Is(err, registry.ErrNotFound) {
		pulled, err = reader.Pull(ctx, entry.Image())
		nearest = source
	}
	if err != nil {
		return nil, err
	}

	found, err := bundle.Read(mirror.WithOperator(pulled.Files, source, nearest))
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", pulled.Reference, err)
	}
	return found, nil
}
