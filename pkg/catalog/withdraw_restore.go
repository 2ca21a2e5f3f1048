package catalog

import (
	"fmt"
	"maps"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/graph"
)

// Restore puts withdrawn builds back, unless clusters would then skip a minor.
func Restore(cfg *config.Config, before State, restored Entries) (Change, error) {
	if _, waiting := graph.Releasable(restored.Versions(), before.Entries.Versions(), cfg.Catalog.AcceptGaps); len(waiting) > 0 {
		return Change{}, fmt.Errorf("%s cannot come back while %s is missing, which clusters would skip: put that back too, or list it under catalog.acceptGaps in the config",
			waiting[0].Version, waiting[0].Missing)
	}

	entries, next := maps.Clone(before.Entries), before.Record.Editable()
	next.Generation++
	for v, entry := range restored {
		entries[v] = entry
		next.Undone = union(next.Undone, next.withdrawalsOf(v))
		delete(next.Withdrawn, v)
	}

	planned, err := Revise(before, entries, next)
	if err != nil {
		return Change{}, err
	}

	change := Change{Plan: planned, Restored: restored}
	change.describeRuntimes(before)
	return change, nil
}
