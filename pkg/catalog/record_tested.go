package catalog

import (
	"slices"

	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Tested says that a build passed its tests before it was published. Pods were reported ready, and not run.
type Tested struct {
	// Kubernetes is the API server's version.
	Kubernetes string `json:"kubernetes"`
	// From are the builds that were upgraded to it, and To those published before it that it was upgraded to.
	From []version.Version `json:"from"`
	To   []version.Version `json:"to"`
}

// HasTested reports whether the record has a pass of an upgrade.
func (r Record) HasTested(edge graph.Edge) bool {
	from, to := r.Builds[edge.From].Tested, r.Builds[edge.To].Tested
	return to != nil && slices.Contains(to.From, edge.From) || from != nil && slices.Contains(from.To, edge.To)
}
