package validate

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Candidates are the builds that a run has made. All have today's operator.
type Candidates struct {
	Summaries map[version.Version]*bundle.Summary
	// Followers were built only so that an earlier candidate leads to no older operator. Without one, they are dropped.
	Followers []version.Version
	// OldRuntimes are published builds that no candidate may lead to, although their generation is today's.
	OldRuntimes []version.Version
}

// Selection says which candidates may join the catalog.
type Selection struct {
	Accepted []version.Version
	Waiting  []graph.Waiting
	Rejected []Rejected
	// Report holds the findings about the edges of the accepted.
	Report lint.Report
}

// Rejected is a candidate that some cluster could not safely upgrade to, or from.
type Rejected struct {
	Version version.Version
	Err     error
}

// Select rejects one candidate at a time, oldest first, since without that one the catalog has other edges.
func (c EdgeChecker) Select(ctx context.Context, candidates Candidates) (Selection, error) {
	history := c.historyWith(candidates)
	outdated := c.Published.Outdated(operator.Generation, candidates.OldRuntimes)
	left := maps.Clone(candidates.Summaries)

	var rejected []Rejected
	for {
		versions, waiting := graph.Releasable(slices.Collect(maps.Keys(left)), c.Published.Entries.Versions(), c.Config.Catalog.AcceptGaps)
		versions = c.withoutNeedless(versions, candidates.Followers)
		accepted := slices.DeleteFunc(slices.Clone(versions), c.Published.Has)

		culprit, found := leadsBack(accepted, outdated)
		if !found {
			checked, err := c.checkNew(ctx, c.newEdges(history, versions), versions, left)
			if err != nil {
				return Selection{}, err
			}
			culprit, found = c.oldestAtFault(checked)
			if !found {
				return Selection{Accepted: accepted, Waiting: waiting, Rejected: rejected, Report: Findings(checked)}, nil
			}
		}

		rejected = append(rejected, culprit)
		delete(left, culprit.Version)
	}
}

// historyWith returns the history that the catalog would have with the candidates.
func (c EdgeChecker) historyWith(candidates Candidates) catalog.History {
	history := c.Published.Record.History()
	history.OldRuntimes = slices.Concat(history.OldRuntimes, candidates.OldRuntimes)
	history.Operators = map[version.Version]int{}
	maps.Copy(history.Operators, c.Published.Record.Operators)
	for v := range candidates.Summaries {
		history.Operators[v] = operator.Generation
	}
	return history
}

// withoutNeedless drops the followers that no other new version precedes. The versions are oldest first.
func (c EdgeChecker) withoutNeedless(versions, followers []version.Version) []version.Version {
	var kept []version.Version
	needed := false
	for _, v := range versions {
		follows := slices.Contains(followers, v)
		needed = needed || !follows && !c.Published.Has(v)
		if needed || !follows {
			kept = append(kept, v)
		}
	}
	return kept
}

// leadsBack rejects the oldest of the accepted builds if an outdated one comes after it, and has no rebuild among them.
func leadsBack(accepted, outdated []version.Version) (Rejected, bool) {
	for _, v := range outdated {
		if len(accepted) > 0 && accepted[0].Compare(v) < 0 && !v.SupersededBy(accepted) {
			err := fmt.Errorf("clusters would upgrade from it to %s, whose operator is older, and which could not be rebuilt. Fix that rebuild, or withdraw %[1]s", v)
			return Rejected{Version: accepted[0], Err: stage.In("validate", err)}, true
		}
	}
	return Rejected{}, false
}

func (c EdgeChecker) checkNew(ctx context.Context, edges []graph.Edge, versions []version.Version, candidates map[version.Version]*bundle.Summary) ([]CheckedEdge, error) {
	summaries, gone, err := c.pull(ctx, edges)
	if err != nil {
		return nil, err
	}
	maps.Copy(summaries, candidates)

	checked, err := c.Validator.Edges(ctx, edges, summaries)
	if err != nil {
		return nil, err
	}

	// A rebuild is the way out for a version whose images are lost, so the loss must not hold the rebuild back.
	gone = slices.DeleteFunc(gone, func(v version.Version) bool { return v.SupersededBy(versions) })
	for _, edge := range edges {
		if slices.Contains(gone, edge.From) || slices.Contains(gone, edge.To) {
			unchecked := fmt.Errorf("the upgrade from %s to %s cannot be checked while a published bundle is missing", edge.From, edge.To)
			checked = append(checked, CheckedEdge{Edge: edge, Err: stage.In("validate", unchecked)})
		}
	}
	return checked, nil
}

// oldestAtFault blames an edge on its target or, where that is published and cannot change, on its start.
func (c EdgeChecker) oldestAtFault(checked []CheckedEdge) (Rejected, bool) {
	failed := map[version.Version][]CheckedEdge{}
	for _, edge := range checked {
		culprit := edge.To
		if c.Published.Has(edge.To) {
			culprit = edge.From
		}
		if edge.Err != nil {
			failed[culprit] = append(failed[culprit], edge)
		}
	}
	if len(failed) == 0 {
		return Rejected{}, false
	}

	oldest := slices.MinFunc(slices.Collect(maps.Keys(failed)), version.Version.Compare)
	report := Findings(failed[oldest])
	if len(report.Findings) == 0 {
		return Rejected{Version: oldest, Err: failed[oldest][0].Err}, true
	}
	return Rejected{Version: oldest, Err: stage.In("validate", Error{report})}, true
}
