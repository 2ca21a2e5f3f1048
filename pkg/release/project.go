// Package release runs the commands that make and publish images. It calls the stages in order, and sums up what they return.
//
// A version flows one way, and each stage is a package below this one:
//
//	source     fetches a chart, adapts it, and makes its bundle
//	worktree   writes the bundle to the project folder
//	verify     checks the bundle, and the edges that lead to it
//	pack       makes the two images, unless adopt takes over those of another run
//	plan       joins them to the catalog that published has read from the registry
//	publish    pushes the images, and the catalog last
//
// Package prepare takes a single version through the first four. Package attest signs what is published, with package sign.
// Afterwards, packages integrity, withdraw and mirror work on the catalog, in any store.
package release

import (
	"net/http"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/release/pack"
	"github.com/agones-operator/agones-olm/pkg/release/sign"
	"github.com/agones-operator/agones-olm/pkg/release/stage"
	"github.com/agones-operator/agones-olm/pkg/release/worktree"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Project is a project folder with its config, and all that it may use of the outside world.
type Project struct {
	Dir    string
	Config *config.Config

	// ToolVersion keys the cache. ToolBuild differs between any two builds of the tool that may generate differently.
	ToolVersion string
	ToolBuild   func() string
	CacheDir    string
	// Transport reaches chart repositories.
	Transport http.RoundTripper
	Registry  *registry.Client
	Progress  stage.Progress
}

// Paths names the project's files.
func (p *Project) Paths() worktree.Paths { return worktree.Paths{Dir: p.Dir, Config: p.Config} }

// Checker returns the chosen rules, less those that the config waives.
func (p *Project) Checker(selection []string, against []load.Target) (*lint.Checker, error) {
	options := lint.Options{Select: selection, Against: against}
	for _, waiver := range p.Config.Waivers {
		options.Waivers = append(options.Waivers, lint.Waiver(waiver))
	}
	return lint.New(options)
}

// Options holds the flags of every stage.
type Options struct {
	// Repo and Versions override the config's.
	Repo     string
	Versions version.Range
	// Check reports drift instead of writing.
	Check bool
	// Select names the suites and rules to run.
	Select []string
	// Strict makes a warning stop a version as an error does.
	Strict bool
	// Platforms may be empty: then DefaultPlatforms serve, as far as a base image has them.
	Platforms, DefaultPlatforms []oci.Platform
	// CatalogBase is an image, pack.BuiltinBase, pack.NoBase, or empty to keep the published catalog's.
	CatalogBase string

	Registry      string
	DryRun        bool
	PinOperands   bool
	RequirePublic bool
	// SignKey is nil in a run that does not sign.
	SignKey *sign.Key
}

func (o Options) treeMode() worktree.Mode {
	switch {
	case o.Check:
		return worktree.Check
	case o.DryRun:
		return worktree.Plan
	default:
		return worktree.Write
	}
}

func (o Options) platforms() pack.Platforms {
	if len(o.Platforms) > 0 {
		return pack.Platforms{List: o.Platforms, Named: true}
	}
	return pack.Platforms{List: o.DefaultPlatforms}
}
