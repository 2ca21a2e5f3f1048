package catalog

import "github.com/agones-operator/agones-olm/pkg/version"

// Kind is the part that an image plays.
type Kind string

// The kinds. An operand is an image that the chart runs.
const (
	OperatorKind Kind = "operator"
	BundleKind   Kind = "bundle"
	CatalogKind  Kind = "catalog"
	OperandKind  Kind = "operand"
)

// Image is an image that a catalog leads to, as one store has it.
type Image struct {
	Kind    Kind
	Version version.Version
	// Reference is by digest, but for an operand that is not pinned. Tag is what keeps it in the store.
	Reference, Tag string
	// Identities are the names by which clusters know it. In a mirror, they name the source.
	Identities []string
	// Uses holds the images that it names.
	Uses []string
}
