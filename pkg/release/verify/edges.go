package verify

import (
	"cmp"
	"context"
	"slices"

	"github.com/blang/semver/v4"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Edge is an upgrade that a catalog offers, by "replaces" or by "skipRange".
type Edge struct{ From, To version.Version }

// EdgesOf returns every edge of the catalog that holds these versions.
// They are in the order of their targets, and the shortest to each target comes first.
func EdgesOf(pkg string, versions []version.Version) []Edge {
	named := map[string]version.Version{}
	for _, v := range versions {
		named[v.CSVName(pkg)] = v
	}

	var edges []Edge
	for _, channel := range graph.Layout(pkg, versions).Channels {
		for i, to := range channel.Entries {
			skipped, err := semver.ParseRange(to.SkipRange)
			hasRange := err == nil

			for _, from := range channel.Entries[:i] {
				skips := hasRange && skipped(from.Version)
				if skips || to.Replaces == from.Name {
					edges = append(edges, Edge{From: named[from.Name], To: named[to.Name]})
				}
			}
		}
	}

	slices.SortFunc(edges, func(a, b Edge) int { return cmp.Or(a.To.Compare(b.To), b.From.Compare(a.From)) })
	return slices.Compact(edges)
}

// Verdict is what a Gate made of an edge.
type Verdict struct {
	Edge
	Report lint.Report
	Err    error
}

// CheckEdges takes edges in the order of EdgesOf, and passes over those of which an end is not known.
func CheckEdges(ctx context.Context, gate Gate, edges []Edge, ends map[version.Version]*bundle.Summary) ([]Verdict, error) {
	edges = slices.DeleteFunc(slices.Clone(edges), func(e Edge) bool {
		_, hasFrom := ends[e.From]
		_, hasTo := ends[e.To]
		return !hasFrom || !hasTo
	})

	pairs := make([]lint.Edge, len(edges))
	for i, e := range edges {
		pairs[i] = lint.Edge{From: ends[e.From], To: ends[e.To]}
	}

	verdicts, err := gate.Edges(ctx, pairs)
	for i := range verdicts {
		verdicts[i].Edge = edges[i]
	}
	return verdicts, err
}
