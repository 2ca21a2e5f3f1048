package release

import (
	"context"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/release/plan"
	"github.com/agones-operator/agones-olm/pkg/release/published"
	"github.com/agones-operator/agones-olm/pkg/release/source"
	"github.com/agones-operator/agones-olm/pkg/release/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// audit looks for published images that are missing, while the run makes its own.
type audit struct {
	before published.Snapshot
	// started holds the versions that result is about.
	started []version.Version
	result  func() ([]published.Damage, error)
	stop    func()
}

// startAudit keeps a run that has nothing new cheap, unless it is to be thorough.
func startAudit(ctx context.Context, before published.Snapshot, ordered []version.Version, thorough bool) audit {
	entries := before.Catalog.Entries
	a := audit{before: before, started: published.Suspects(entries, before.Tags)}
	switch {
	case thorough:
		a.started = entries.Versions()
	case len(before.Catalog.Expected(ordered)) > 0:
		a.started = version.Sorted(append(a.started, published.InTurn(before.Catalog)...))
	}

	a.result, a.stop = stage.Ahead(ctx, func(ctx context.Context) ([]published.Damage, error) {
		return before.Reader.Audit(ctx, entries, a.started)
	})
	return a
}

// finish reports what is amiss with the catalog that the plan builds on.
func (a audit) finish(ctx context.Context, planned plan.Plan, summary *Summary) error {
	reader, catalog := a.before.Reader, a.before.Catalog
	if catalog.Recovered != "" {
		summary.note("There is no %s, so this release builds on %s.", reader.Repos.Latest(), catalog.Recovered)
	}
	for _, other := range reader.Elsewhere(catalog.Entries) {
		summary.note("The catalog was copied here, and clusters still pull its earlier bundles from %s.", other)
	}

	damaged, err := a.damaged(ctx, planned)
	for _, damage := range damaged {
		if source.Superseded(damage.Version, planned.Entries.Versions()) {
			summary.note("A rebuild has taken the place of %s, which is incomplete: %v", damage.Version, damage.Err)
		} else {
			summary.fail("audit", damage.Version, damage.Err)
		}
	}
	return err
}

// damaged also gives their turn to the versions that missed it, where the catalog changes with no new version.
func (a audit) damaged(ctx context.Context, planned plan.Plan) ([]published.Damage, error) {
	found, err := a.result()
	if err != nil || planned.Current {
		return found, err
	}

	rest := slices.DeleteFunc(published.InTurn(a.before.Catalog), func(v version.Version) bool { return slices.Contains(a.started, v) })
	more, err := a.before.Reader.Audit(ctx, a.before.Catalog.Entries, rest)
	found = append(found, more...)
	slices.SortFunc(found, func(x, y published.Damage) int { return x.Version.Compare(y.Version) })
	return found, err
}
