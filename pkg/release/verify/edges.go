package verify

import (
	"cmp"
	"context"
	"slices"

	"github.com/blang/semver/v4"

	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/release/stage"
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
func CheckEdges(ctx context.Context, gate Gate, edges []Edge, ends map[version.Version]End) ([]Verdict, error) {
	edges = slices.DeleteFunc(slices.Clone(edges), func(e Edge) bool {
		_, hasFrom := ends[e.From]
		_, hasTo := ends[e.To]
		return !hasFrom || !hasTo
	})

	// The patches of a minor mostly share their CRDs. Comparing one of them says it all, and says it once.
	repeats := map[Edge]bool{}
	for i := 1; i < len(edges); i++ {
		edge, shorter := edges[i], edges[i-1]
		repeats[edge] = edge.To == shorter.To && sameSchemas(ends[edge.From], ends[shorter.From])
	}

	crds := newParser()
	return stage.Map(ctx, stage.Workers(), edges, func(_ context.Context, edge Edge) (Verdict, error) {
		from, to := ends[edge.From], ends[edge.To]
		report, err := gate.Edge(func() (*lint.Release, *lint.Release) {
			if repeats[edge] {
				return from.withoutCRDs(), to.withoutCRDs()
			}
			return crds.against(from, to), crds.against(to, from)
		})
		return Verdict{Edge: edge, Report: report, Err: err}, nil
	})
}
