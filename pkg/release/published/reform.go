package published

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/registry"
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
