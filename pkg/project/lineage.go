package project

import (
	"context"
	"fmt"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/chartrepo"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Lineage follows a chart's CRDs from one version to the next, so that each can be upgraded to under OLM v1.
// It goes by what the repository lists, and so comes to the same holds whichever versions a run has selected.
type Lineage struct {
	Charts Charts
	Repo   *chartrepo.Repository
	Listed []version.Version
	// Scratch is a folder for the earlier charts that the project has not vendored.
	Scratch string
	// Published returns a version's CRDs if a registry has them. That spares the way back to crds.holdFrom.
	Published func(context.Context, version.Version) ([]crd.CRD, bool)
}

// Record works out the holds of each vendored version that lacks them. A failure is noted for that version alone.
func (l Lineage) Record(ctx context.Context) error {
	walk := lineageWalk{Lineage: l}
	changed := false

	for _, locked := range l.Charts.Store.Locked {
		entry, known := l.Charts.entry(locked.Version)
		isDone := known && entry.Failure == ""
		if isDone || !isAfterHoldFrom(l.Charts.Config, locked.Version) {
			continue
		}

		found, err := walk.deriveVendored(ctx, locked.Version)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		entry = ledgerEntry{Version: locked.Version, Digest: locked.Digest, Holds: found.holds}
		if err != nil {
			entry.Failure = err.Error()
		}
		l.Charts.ledger.entries[locked.Version] = entry
		changed = true
	}

	if !changed {
		return nil
	}
	return l.Charts.ledger.write()
}

// parentOf returns the patch before v or else the first release of the minor before, since a later patch of that minor
// may come out after v does.
func parentOf(v version.Version, listed []version.Version) (version.Version, bool) {
	earlier := slices.DeleteFunc(version.Sorted(listed), func(other version.Version) bool { return other.Compare(v) >= 0 })
	if len(earlier) == 0 {
		return version.Version{}, false
	}

	last := earlier[len(earlier)-1]
	if last.Line() == v.Line() {
		return last, true
	}
	first := slices.IndexFunc(earlier, func(other version.Version) bool { return other.Line() == last.Line() })
	return earlier[first], true
}

// derivedCRDs is one version's CRDs as its bundle has them, and the holds beyond the config's that made them so.
type derivedCRDs struct {
	version version.Version
	crds    []crd.CRD
	holds   []config.Hold
}

// lineageWalk keeps the last generation, which is mostly the parent of the next.
type lineageWalk struct {
	Lineage
	last derivedCRDs
}

// deriveVendored renders v while it finds the parent. Only a vendored chart can do so, since downloads share one folder.
func (w *lineageWalk) deriveVendored(ctx context.Context, v version.Version) (derivedCRDs, error) {
	rendered, stop := stage.Ahead(ctx, func(ctx context.Context) ([]crd.CRD, error) { return w.asConfigured(ctx, v) })
	defer stop()
	return w.derive(ctx, v, rendered)
}

func (w *lineageWalk) derive(ctx context.Context, v version.Version, render func() ([]crd.CRD, error)) (derivedCRDs, error) {
	cfg := w.Charts.Config

	var before []crd.CRD
	if parent, found := parentOf(v, w.Listed); found && isAfterHoldFrom(cfg, v) {
		var err error
		before, err = w.shipped(ctx, parent)
		if err != nil {
			return derivedCRDs{}, err
		}
	}

	own, err := render()
	if err != nil {
		return derivedCRDs{}, fmt.Errorf("%s: %w", v, err)
	}
	holds, err := crd.Holds(before, own)
	if err != nil {
		return derivedCRDs{}, err
	}
	held, err := withHolds(own, holds)
	if err != nil {
		return derivedCRDs{}, err
	}

	w.last = derivedCRDs{version: v, crds: held, holds: holds}
	return w.last, nil
}

// shipped returns the CRDs of a version's bundle, by the shortest way.
func (w *lineageWalk) shipped(ctx context.Context, v version.Version) ([]crd.CRD, error) {
	if w.last.version == v {
		return w.last.crds, nil
	}

	if entry, known := w.Charts.entry(v); known && entry.Failure == "" {
		own, err := w.asConfigured(ctx, v)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", v, err)
		}
		return withHolds(own, entry.Holds)
	}

	if isAfterHoldFrom(w.Charts.Config, v) {
		if crds, published := w.Published(ctx, v); published {
			return crds, nil
		}
	}
	derived, err := w.derive(ctx, v, func() ([]crd.CRD, error) { return w.asConfigured(ctx, v) })
	return derived.crds, err
}

func (w *lineageWalk) asConfigured(ctx context.Context, v version.Version) ([]crd.CRD, error) {
	files, err := w.chartOf(ctx, v)
	if err != nil {
		return nil, err
	}
	crds, err := chart.CRDs(files, w.Charts.Config)
	if err != nil {
		return nil, err
	}
	return withHolds(crds, configuredHolds(w.Charts.Config, v))
}

func (w *lineageWalk) chartOf(ctx context.Context, v version.Version) (fileset.Set, error) {
	if locked, vendored := w.Charts.Store.Find(v); vendored {
		return w.Charts.Store.Files(locked)
	}
	return Download(ctx, w.Repo, w.Charts.Config.Chart, v, w.Scratch)
}
