package load

import (
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"

	"github.com/agones-operator/agones-olm/pkg/memo"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// Cache holds what the bundles of one run share, since neighbouring versions mostly have the same schemas.
// It is safe for concurrent use.
type Cache struct {
	// soundParts has the parts of CRDs that the API server accepts, by the title of their stub.
	soundParts *memo.Recent[string, apiextensions.JSONSchemaProps]
	// packedSpecs has the compressed sizes of large specs.
	packedSpecs *memo.Recent[yamldoc.SpecDigest, int64]
}

// NewCache returns an empty one.
func NewCache() *Cache {
	return &Cache{
		soundParts:  memo.NewRecent[string, apiextensions.JSONSchemaProps](80),
		packedSpecs: memo.NewRecent[yamldoc.SpecDigest, int64](yamldoc.SharedSpecs),
	}
}
