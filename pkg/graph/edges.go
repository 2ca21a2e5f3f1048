package graph

import (
	"cmp"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/version"
)

// Edge is an upgrade that a catalog offers, by "replaces", "skips" or "skipRange".
type Edge struct{ From, To version.Version }

// Edges returns every edge between the entries of a package that Layout has made.
// They are in the order of their targets, and the shortest to each target comes first.
func (p Package) Edges() []Edge {
	var edges []Edge
	for _, channel := range p.Channels {
		versions := make([]version.Version, len(channel.Entries))
		for i, to := range channel.Entries {
			versions[i], _ = version.Parse(to.Label()) // Layout made the entry from a version
			target := candidateOf(to)

			for j, from := range channel.Entries[:i] {
				if target.succeeds(from) {
					edges = append(edges, Edge{From: versions[j], To: versions[i]})
				}
			}
		}
	}

	slices.SortFunc(edges, func(a, b Edge) int { return cmp.Or(a.To.Compare(b.To), b.From.Compare(a.From)) })
	return slices.Compact(edges)
}
