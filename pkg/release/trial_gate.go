package release

import (
	"cmp"
	"context"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/trial"
	"github.com/agones-operator/agones-olm/pkg/validate"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// test runs the builds that the next catalog adds, and its new edges. It returns the oldest build at fault or,
// if there is none, puts the passes into that catalog's record.
func (pl *plan) test(ctx context.Context) (*validate.Rejected, error) {
	before := pl.to.before.Catalog
	edges := pl.next.Record.History().Layout(pl.Charts.Config.Package, pl.next.Entries.Versions()).Edges()
	edges = slices.DeleteFunc(edges, func(e graph.Edge) bool { return before.Has(e.From) && before.Has(e.To) })
	subjects := inTestOrder(pl.selection.Accepted, edges)

	results, err := pl.tester.run(ctx, subjects, testable{pl.built.builds(), pl.to.before})
	if err != nil {
		return nil, err
	}
	for _, r := range results {
		if !slices.ContainsFunc(pl.tests, func(known trial.Result) bool { return known.Name() == r.Name() }) {
			pl.tests = append(pl.tests, r)
		}
	}

	var culprit *validate.Rejected
	passes := map[version.Version]*catalog.Tested{}
	for i, s := range subjects {
		// An edge is its target's, unless that is published and cannot change.
		owner := s.To
		if before.Has(s.To) {
			owner = s.From
		}
		isOldest := culprit == nil || owner.Compare(culprit.Version) < 0
		if err := results[i].Err(); err != nil && isOldest {
			culprit = &validate.Rejected{Version: owner, Err: stage.In("test", err)}
		}

		pass := cmp.Or(passes[owner], &catalog.Tested{Kubernetes: results[i].Kubernetes, From: []version.Version{}, To: []version.Version{}})
		passes[owner] = pass
		if s.From != owner {
			pass.From = append(pass.From, s.From)
		} else if s.To != owner {
			pass.To = append(pass.To, s.To)
		}
	}
	if culprit != nil {
		return culprit, nil
	}

	for v, pass := range passes {
		recorded := pl.next.Record.Builds[v]
		recorded.Tested = pass
		pl.next.Record.Builds[v] = recorded
	}
	return nil, nil
}
