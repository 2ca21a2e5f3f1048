package publish

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Reform returns the entries in the form that the config asks for. Their images stay as they are.
func (r Reader) Reform(ctx context.Context, entries catalog.Entries, cfg *config.Config) (catalog.Entries, error) {
	reformed := maps.Clone(entries)
	for v, entry := range entries {
		if entry.HasObjects() == cfg.Catalog.BundleObjects {
			continue
		}
		pulled, err := r.Bundle(ctx, entry)
		if errors.Is(err, registry.ErrNotFound) {
			continue // the audit names it
		}
		if err != nil {
			return nil, err
		}

		csv, err := bundle.ReadCSV(pulled.Files)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", pulled.Reference, err)
		}
		reformed[v], err = catalog.NewEntry(cfg, csv, entry.Image())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", pulled.Reference, err)
		}
	}
	return reformed, nil
}

// WithdrawnEntry makes a withdrawn build's entry again, from the bundle whose digest the record has.
func (r Reader) WithdrawnEntry(ctx context.Context, before catalog.State, v version.Version) (catalog.Entry, error) {
	digest := before.Record.Withdrawn[v].Bundle
	pulled, err := r.Pull(ctx, imageref.Pin(r.Repos.Bundle, digest))
	if err != nil {
		return catalog.Entry{}, err
	}
	csv, err := bundle.ReadCSV(pulled.Files)
	if err != nil {
		return catalog.Entry{}, err
	}

	// In a mirror, the entry named the bundle beside its operator in the source.
	pkg := r.Package
	namespace := path.Dir(imageref.Repository(bundle.OperatorImage(csv)))
	var some catalog.Entry
	if published := before.Entries.Versions(); len(published) > 0 {
		some = before.Entries[published[0]]
	}
	return some.Alike(pkg, csv, imageref.Pin(namespace+"/"+pkg, digest))
}
