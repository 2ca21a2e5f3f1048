package validate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// EdgeChecker checks the edges that a change would add to a published catalog.
// A published build is taken as the registry has it, and not as it would be generated today.
type EdgeChecker struct {
	Config    *config.Config
	Validator Validator
	Published catalog.State
	// Pull reads a published build. It gives registry.ErrNotFound where the bundle is gone.
	Pull func(context.Context, version.Version) (*bundle.Summary, error)
	// Pulled holds what Prefetch has returned.
	Pulled map[version.Version]*bundle.Summary
}

// Prefetch pulls the published builds that Select will need if each of these versions gets built.
func (c EdgeChecker) Prefetch(ctx context.Context, expected []version.Version) (map[version.Version]*bundle.Summary, error) {
	versions, _ := graph.Releasable(expected, c.Published.Entries.Versions(), c.Config.Catalog.AcceptGaps)
	summaries, _, err := c.pull(ctx, c.newEdges(c.Published.Record.History(), versions))
	return summaries, err
}

// Rearranged checks the edges that Published has, and that an earlier catalog had not.
func (c EdgeChecker) Rearranged(ctx context.Context, earlier catalog.State) (lint.Report, error) {
	edgesOf := func(s catalog.State) []graph.Edge {
		return s.Record.History().Layout(c.Config.Package, s.Entries.Versions()).Edges()
	}
	old := edgesOf(earlier)
	edges := slices.DeleteFunc(edgesOf(c.Published), func(e graph.Edge) bool { return slices.Contains(old, e) })

	summaries, gone, err := c.pull(ctx, edges)
	if err != nil {
		return lint.Report{}, err
	}
	if len(gone) > 0 {
		return lint.Report{}, fmt.Errorf("the new upgrades cannot be checked while the bundle of %s is missing", gone[0])
	}

	checked, err := c.Validator.Edges(ctx, edges, summaries)
	if err != nil {
		return lint.Report{}, err
	}
	for _, edge := range checked {
		if edge.Err != nil {
			return edge.Report, fmt.Errorf("clusters would upgrade from %s to %s, and %w", edge.From, edge.To, edge.Err)
		}
	}
	return Findings(checked), nil
}

// newEdges returns each edge between the versions that has an unpublished one at either end.
func (c EdgeChecker) newEdges(history catalog.History, versions []version.Version) []graph.Edge {
	return slices.DeleteFunc(history.Layout(c.Config.Package, versions).Edges(), func(e graph.Edge) bool {
		return c.Published.Has(e.From) && c.Published.Has(e.To)
	})
}

// pull fetches the published builds among the edges' ends, and lists those whose bundle the registry no longer has.
func (c EdgeChecker) pull(ctx context.Context, edges []graph.Edge) (summaries map[version.Version]*bundle.Summary, gone []version.Version, err error) {
	var wanted []version.Version
	for _, edge := range edges {
		wanted = append(wanted, edge.From, edge.To)
	}
	wanted = slices.DeleteFunc(version.Sorted(wanted), func(v version.Version) bool { return !c.Published.Has(v) })

	pulled, err := stage.Map(ctx, stage.Workers(), wanted, func(ctx context.Context, v version.Version) (stage.Result[*bundle.Summary], error) {
		if summary, atHand := c.Pulled[v]; atHand {
			return stage.Result[*bundle.Summary]{Version: v, Value: summary}, nil
		}
		summary, err := c.Pull(ctx, v)
		if errors.Is(err, registry.ErrNotFound) {
			return stage.Result[*bundle.Summary]{Version: v, Err: err}, nil
		}
		return stage.Result[*bundle.Summary]{Version: v, Value: summary}, err
	})

	summaries = map[version.Version]*bundle.Summary{}
	for _, result := range pulled {
		if result.Err != nil {
			gone = append(gone, result.Version)
		} else {
			summaries[result.Version] = result.Value
		}
	}
	return summaries, gone, err
}
