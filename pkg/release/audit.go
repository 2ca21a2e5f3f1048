package release

import (
	"context"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// audit looks for published images that are missing, while the run makes its own.
type audit struct {
	before publish.Snapshot
	// started holds the versions that result is about.
	started []version.Version
	result  func() ([]publish.Damage, error)
	stop    func()
}

// startAudit keeps a run that has nothing new cheap, unless it is to be thorough.
func startAudit(ctx context.Context, before publish.Snapshot, requested []version.Version, thorough bool) audit {
	entries := before.Catalog.Entries
	a := audit{before: before, started: publish.Suspects(entries, before.Tags)}
	switch {
	case thorough:
		a.started = entries.Versions()
	case len(before.Catalog.Expected(requested)) > 0:
		a.started = version.Sorted(append(a.started, publish.InTurn(before.Catalog)...))
	}

	a.result, a.stop = stage.Ahead(ctx, func(ctx context.Context) ([]publish.Damage, error) {
		return before.Reader.Audit(ctx, entries, a.started)
	})
	return a
}

// finish waits for the audit. It also gives their turn to the versions that missed it, where the catalog changes with no new version.
func (a audit) finish(ctx context.Context, catalogChanges bool) ([]publish.Damage, error) {
	found, err := a.result()
	if err != nil || !catalogChanges {
		return found, err
	}

	rest := slices.DeleteFunc(publish.InTurn(a.before.Catalog), func(v version.Version) bool { return slices.Contains(a.started, v) })
	more, err := a.before.Reader.Audit(ctx, a.before.Catalog.Entries, rest)
	found = append(found, more...)
	slices.SortFunc(found, func(x, y publish.Damage) int { return x.Version.Compare(y.Version) })
	return found, err
}
