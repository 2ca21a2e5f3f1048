// Package release has one method for each command that makes or publishes images. It calls the stages in order,
// and makes one report of what they return.
//
// A version flows one way:
//
//	project.Charts.Vendor       fetches its chart
//	project.Workspace.Generate  makes its bundle, and writes that to the project's folder
//	publish.Builder.Build       validates the bundle, and packs the two images
//	validate.EdgeChecker.Select checks the upgrades that lead to it and from it
//	catalog.Next                joins it to the catalog that publish.Read has found
//	trial.Local.Run             with --test, runs it and those upgrades on a control plane
//	publish.Pusher.Push         signs and sends the images, claims their tags, and sends the catalog last
//
// Start at Release in commands.go; plan.go and push.go have the rest of that order.
package release

import (
	"net/http"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/stage"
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
func (p *Project) Paths() project.Paths { return project.Paths{Dir: p.Dir, Config: p.Config} }

// Checker returns the chosen rules, less those that the config waives.
func (p *Project) Checker(selection []string, against []load.Target) (*lint.Checker, error) {
	options := lint.Options{Select: selection, Against: against}
	for _, waiver := range p.Config.Waivers {
		options.Waivers = append(options.Waivers, lint.Waiver(waiver))
	}
	return lint.New(options)
}

// PinsOperands says whether a release to a registry pins the chart's images, unless a flag decides that.
// A published bundle lives for ever, and a tag does not.
func (p *Project) PinsOperands(namespace string) bool {
	if chosen := p.Config.Publish.PinOperands; chosen != nil {
		return *chosen
	}
	return namespace != "" && !registry.Place{Namespace: namespace}.OnLoopback()
}
