package withdraw

import (
	"context"
	"fmt"
	"maps"
	"path"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/release/plan"
	"github.com/agones-operator/agones-olm/pkg/release/published"
	"github.com/agones-operator/agones-olm/pkg/version"
)

func restore(ctx context.Context, cfg *config.Config, before published.Snapshot, builds []version.Version) (Change, error) {
	if _, waiting := graph.Admit(builds, before.Catalog.Entries.Versions(), cfg.Catalog.AcceptGaps); len(waiting) > 0 {
		return Change{}, fmt.Errorf("%s cannot come back while %s is missing, which clusters would skip: put that back too, or list it under catalog.acceptGaps in the config",
			waiting[0].Version, waiting[0].Missing)
	}

	entries, next := maps.Clone(before.Catalog.Entries), before.Catalog.Record.Editable()
	next.Generation++
	restored := catalog.Entries{}
	for _, v := range builds {
		entry, err := entryOf(ctx, before, v)
		if err != nil {
			return Change{}, fmt.Errorf("putting %s back: %w", v, err)
		}
		restored[v], entries[v] = entry, entry
		delete(next.Withdrawn, v)
	}

	planned, err := plan.Revise(before.Catalog, entries, next)
	return Change{Plan: planned, Restored: restored}, err
}

// entryOf makes a withdrawn build's entry again, from the bundle whose digest the record has.
func entryOf(ctx context.Context, before published.Snapshot, v version.Version) (catalog.Entry, error) {
	digest := before.Catalog.Record.Withdrawn[v].Bundle
	pulled, err := before.Reader.Pull(ctx, imageref.Pin(before.Reader.Repos.Bundle, digest))
	if err != nil {
		return catalog.Entry{}, err
	}
	csv, err := bundle.ReadCSV(pulled.Files)
	if err != nil {
		return catalog.Entry{}, err
	}

	// In a mirror, the entry named the bundle beside its operator in the source.
	pkg := before.Reader.Package
	namespace := path.Dir(imageref.Repository(bundle.OperatorImage(csv)))
	some := before.Catalog.Entries[before.Catalog.Entries.Versions()[0]]
	return some.Alike(pkg, csv, imageref.Pin(namespace+"/"+pkg, digest))
}
