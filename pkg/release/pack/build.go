package pack

import (
	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/release/record"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Build is one version's images, with what the catalog is to say of them.
type Build struct {
	Version          version.Version
	Operator, Bundle Image
	Entry            catalog.Entry
	Record           record.Build
	// Adopted says that another run had pushed both images.
	Adopted bool
}
