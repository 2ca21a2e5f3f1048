// Package publish makes a release's images, and reads and writes the registry that holds them.
//
// Read takes a Snapshot of what is published. A Builder takes one version from its chart to a Build, with a Packer,
// and compares it with the Leftovers of other runs. A Pusher claims the tags, sends the builds, and the catalog last.
// A Verifier checks afterwards that all is there.
package publish

import (
	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/catalog"
)

// Build is one version's images, with what the catalog is to say of them.
type Build struct {
	catalog.Build
	Operator, Bundle Packed
	// Summary is what the check of its upgrade edges needs.
	Summary *bundle.Summary
	// Adopted says that another run had tagged the same two images.
	Adopted bool
}
