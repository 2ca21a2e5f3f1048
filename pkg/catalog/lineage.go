package catalog

import (
	"fmt"
	"slices"
	"strings"
)

// Lineage says which catalogs one was built on. A permanent tag that is not among them holds a change that it may lack.
type Lineage struct {
	// Parents are digests. A merge has several, and the first catalog has none.
	Parents []string `json:"parents,omitempty"`
	// Ancestors has the ID of every earlier catalog, so that none need be read to find a fork.
	Ancestors []string `json:"ancestors,omitempty"`
}

// ID returns the part of a catalog's digest that its permanent tag ends in.
func ID(digest string) string {
	_, hex, _ := strings.Cut(digest, ":")
	return fmt.Sprintf("%.12s", hex)
}

// Includes reports whether the catalog with that ID is an ancestor. Records 1 and 2 have no lineage, so l may be nil.
func (l *Lineage) Includes(id string) bool { return l != nil && slices.Contains(l.Ancestors, id) }

// NewLineage sorts both lists, and names each catalog once.
func NewLineage(parents, ancestors []string) *Lineage {
	return &Lineage{Parents: union(parents), Ancestors: union(ancestors)}
}
