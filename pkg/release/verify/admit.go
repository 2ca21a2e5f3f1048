package verify

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/release/published"
	"github.com/agones-operator/agones-olm/pkg/release/source"
	"github.com/agones-operator/agones-olm/pkg/release/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Admission says which candidates may join a catalog.
type Admission struct {
	Admitted []version.Version
	Waiting  []graph.Waiting
	Refused  []Refused
	// Report holds the findings about the edges of the admitted.
	Report lint.Report
}

// Refused is a candidate that some cluster could not safely upgrade to, or from.
type Refused struct {
	Version version.Version
	Err     error
}

// Admitter checks the edges that new versions would add to a catalog.
// A published version is taken as the registry has it, and not as it would be generated today.
type Admitter struct {
	Config *config.Config
	Gate   Gate
	Before published.Snapshot
	// Pulled holds the published ends that are at hand already.
	Pulled map[version.Version]*bundle.Summary
}

// Neighbours pulls the published ends that Admit will need if each of these versions becomes a candidate.
func (a Admitter) Neighbours(ctx context.Context, expected []version.Version) (map[version.Version]*bundle.Summary, error) {
	versions, _ := graph.Admit(expected, a.Before.Catalog.Entries.Versions(), a.Config.Catalog.AcceptGaps)
	ends, _, err := a.pullEnds(ctx, a.newEdges(versions))
	return ends, err
}

// Admit refuses one candidate at a time, oldest first, since without that one the catalog has other edges.
func (a Admitter) Admit(ctx context.Context, candidates map[version.Version]*bundle.Summary) (Admission, error) {
	var admission Admission
	left := maps.Clone(candidates)
	for {
		versions, waiting := graph.Admit(slices.Collect(maps.Keys(left)), a.Before.Catalog.Entries.Versions(), a.Config.Catalog.AcceptGaps)
		verdicts, err := a.checkNewEdges(ctx, versions, left)
		if err != nil {
			return Admission{}, err
		}

		refused, found := a.oldestAtFault(verdicts)
		if !found {
			admission.Admitted = slices.DeleteFunc(versions, a.Before.Catalog.Has)
			admission.Waiting = waiting
			admission.Report = Findings(verdicts)
			return admission, nil
		}
		admission.Refused = append(admission.Refused, refused)
		delete(left, refused.Version)
	}
}

// newEdges returns each edge between the versions that has an unpublished one at either end.
func (a Admitter) newEdges(versions []version.Version) []Edge {
	isPublished := a.Before.Catalog.Has
	return slices.DeleteFunc(EdgesOf(a.Config.Package, versions), func(e Edge) bool {
		return isPublished(e.From) && isPublished(e.To)
	})
}

func (a Admitter) checkNewEdges(ctx context.Context, versions []version.Version, candidates map[version.Version]*bundle.Summary) ([]Verdict, error) {
	edges := a.newEdges(versions)
	ends, gone, err := a.pullEnds(ctx, edges)
	if err != nil {
		return nil, err
	}
	maps.Copy(ends, candidates)

	verdicts, err := CheckEdges(ctx, a.Gate, edges, ends)
	if err != nil {
		return nil, err
	}

	// A rebuild is the way out for a version whose images are lost, so the loss must not hold the rebuild back.
	gone = slices.DeleteFunc(gone, func(v version.Version) bool { return source.Superseded(v, versions) })
	for _, edge := range edges {
		if slices.Contains(gone, edge.From) || slices.Contains(gone, edge.To) {
			unchecked := fmt.Errorf("the upgrade from %s to %s cannot be checked while a published bundle is missing", edge.From, edge.To)
			verdicts = append(verdicts, Verdict{Edge: edge, Err: stage.In("validate", unchecked)})
		}
	}
	return verdicts, nil
}

// pullEnds fetches the published ends of the edges, and lists those whose bundle the registry no longer has.
func (a Admitter) pullEnds(ctx context.Context, edges []Edge) (ends map[version.Version]*bundle.Summary, gone []version.Version, err error) {
	var wanted []version.Version
	for _, edge := range edges {
		wanted = append(wanted, edge.From, edge.To)
	}
	wanted = slices.DeleteFunc(version.Sorted(wanted), func(v version.Version) bool { return !a.Before.Catalog.Has(v) })

	pulled, err := stage.Map(ctx, stage.Workers(), wanted, func(ctx context.Context, v version.Version) (stage.Result[*bundle.Summary], error) {
		if end, atHand := a.Pulled[v]; atHand {
			return stage.Result[*bundle.Summary]{Version: v, Value: end}, nil
		}
		end, err := pullEnd(ctx, a.Config, a.Before, v)
		if errors.Is(err, registry.ErrNotFound) {
			return stage.Result[*bundle.Summary]{Version: v, Err: err}, nil
		}
		return stage.Result[*bundle.Summary]{Version: v, Value: end}, err
	})

	ends = map[version.Version]*bundle.Summary{}
	for _, result := range pulled {
		if result.Err != nil {
			gone = append(gone, result.Version)
		} else {
			ends[result.Version] = result.Value
		}
	}
	return ends, gone, err
}

// oldestAtFault blames an edge on its target or, where that is published and cannot change, on its start.
func (a Admitter) oldestAtFault(verdicts []Verdict) (Refused, bool) {
	failed := map[version.Version][]Verdict{}
	for _, verdict := range verdicts {
		culprit := verdict.To
		if a.Before.Catalog.Has(verdict.To) {
			culprit = verdict.From
		}
		if verdict.Err != nil {
			failed[culprit] = append(failed[culprit], verdict)
		}
	}
	if len(failed) == 0 {
		return Refused{}, false
	}

	oldest := slices.MinFunc(slices.Collect(maps.Keys(failed)), version.Version.Compare)
	report := Findings(failed[oldest])
	if len(report.Findings) == 0 {
		return Refused{Version: oldest, Err: failed[oldest][0].Err}, true
	}
	return Refused{Version: oldest, Err: stage.In("validate", Refusal{report})}, true
}

// Findings joins the reports of the verdicts.
func Findings(verdicts []Verdict) lint.Report {
	var reports []lint.Report
	for _, verdict := range verdicts {
		reports = append(reports, verdict.Report)
	}
	return lint.Merge(reports...)
}
