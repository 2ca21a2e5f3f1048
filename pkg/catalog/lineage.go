package catalog

import (
	"fmt"
	"slices"
	"strings"
)

// Lineage says which catalogs one was built on. A permanent tag that is not among them holds a change that it may lack.
type Lineage struct {
	// Parents are digests. A merge has several, and the first catalog has none.
	Parents []string `json:"parents"`
	// Ancestors has the ID of every earlier catalog, so that none need be read to find a fork.
	Ancestors []string `json:"ancestors"`
}

// ID returns the part of a catalog's digest that its permanent tag ends in.
func ID(digest string) string {
	_, hex, _ := strings.Cut(digest, ":")
	return fmt.Sprintf("%.12s", hex)
}

// Includes reports whether the catalog with that ID is an ancestor. Records 1 and 2 have no lineage, so l may be nil.
func (l *Lineage) Includes(id string) bool { return l != nil && slices.Contains(l.Ancestors, id) }

// Join returns the lineage of a catalog that is built on the parents of both. Other may be nil.
func (l Lineage) Join(other *Lineage) *Lineage {
	if other == nil {
		other = &Lineage{}
	}
	return &Lineage{
		Parents:   append([]string{}, union(l.Parents, other.Parents)...),
		Ancestors: append([]string{}, union(l.Ancestors, other.Ancestors)...),
	}
}
