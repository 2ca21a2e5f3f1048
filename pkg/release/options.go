package release

import (
	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/sign"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Options holds all that "release" takes. Each other command takes the parts that it needs.
type Options struct {
	ChartOptions
	RuleOptions
	ImageOptions
	Target
	TestOptions
	// Check reports drift instead of writing.
	Check bool
	// Test publishes only what has run on a control plane.
	Test bool
}

// ChartOptions override the config's chart repository and versions.
type ChartOptions struct {
	Repo     string
	Versions version.Range
}

// RuleOptions say how to validate.
type RuleOptions struct {
	// Select names the suites and rules to run.
	Select []string
	// Strict makes a warning stop a version as an error does.
	Strict bool
}

// RegistryPlatforms are the default for what is published.
var RegistryPlatforms = []oci.Platform{"linux/amd64", "linux/arm64"}

// ImageOptions say how images are made.
type ImageOptions struct {
	// Platforms may be empty: then DefaultPlatforms serve, as far as a base image has them.
	Platforms, DefaultPlatforms []oci.Platform
	// CatalogBase is an image, catalog.BuiltinBase, catalog.NoBase, or empty to keep the published catalog's.
	CatalogBase string
	PinOperands bool
	// Channel is the only one for new versions. If it is empty, they go to their usual ones.
	Channel string
}

// Target is where a command writes to, and on what terms.
type Target struct {
	Registry      string
	DryRun        bool
	RequirePublic bool
	// ForReview is a dry run by somebody who has no key, where the real run may have one.
	ForReview bool
	// SignKey is nil in a run that does not sign.
	SignKey *sign.Key
}

func (o Options) treeMode() project.Mode {
	switch {
	case o.Check:
		return project.Check
	case o.DryRun:
		return project.Plan
	default:
		return project.Write
	}
}

func (o ImageOptions) platforms() publish.Platforms {
	if len(o.Platforms) > 0 {
		return publish.Platforms{List: o.Platforms, Named: true}
	}
	return publish.Platforms{List: o.DefaultPlatforms}
}

// forRebuilds keeps a rebuild from having less than what it replaces: clusters depend on its platforms, and mirrors on its pins.
func (o ImageOptions) forRebuilds(before catalog.State, rebuilds []version.Version) ImageOptions {
	if len(before.Record.Platforms) > 0 {
		o.DefaultPlatforms = before.Record.Platforms
	}
	for v, known := range before.Record.Builds {
		o.PinOperands = o.PinOperands || known.Pinned && v.SupersededBy(rebuilds)
	}
	return o
}
