// Package operator describes the operator: the files in its image, its CRD, its rights and its Deployment.
package operator

import (
	"maps"
	"path"

	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
)

// The layout of operator-sdk's official image, which ready-made base images share.
const (
	Home   = "/opt/helm"
	Binary = "/usr/local/bin/helm-operator"
	UID    = 1001
)

// Generation rises when the controller's state in a cluster, or what it can do, changes. A controller reads the state
// of every earlier generation and of no later one, so no upgrade may lead to a lower generation.
const Generation = 2

// Entrypoint is the image's command. The Deployment's arguments follow it.
func Entrypoint() []string { return []string{Binary, "run", "--watches-file=./watches.yaml"} }

// watch is an entry of watches.yaml. operator-sdk keeps its own type internal.
type watch struct {
	Group          string            `json:"group"`
	Version        string            `json:"version"`
	Kind           string            `json:"kind"`
	Chart          string            `json:"chart"`
	DryRunOption   string            `json:"dryRunOption"`
	OverrideValues map[string]string `json:"overrideValues"`
}

// Files returns what the operator's image adds to the runtime, named from the image's root.
func Files(chart fileset.Set, cfg *config.Config) (fileset.Set, error) {
	watches, err := yaml.Marshal([]watch{{
		Group: cfg.API.Group, Version: cfg.API.Version, Kind: cfg.API.Kind, Chart: chartDir(cfg),
		// Without this, lookup finds nothing in the render that decides whether to upgrade.
		DryRunOption: "server",
		// Helm reuses the previous values when it is given none, so they must never be empty.
		OverrideValues: map[string]string{"operator.managedBy": cfg.Package},
	}})
	files := fileset.Set{"watches.yaml": watches}
	maps.Copy(files, chart.Under(chartDir(cfg)))
	return files.Under(Home[1:]), err
}

// Chart takes the adapted chart back out of an image's files.
func Chart(files fileset.Set, cfg *config.Config) fileset.Set {
	return files.Sub(path.Join(Home[1:], chartDir(cfg)))
}

func chartDir(cfg *config.Config) string { return "helm-charts/" + cfg.Chart.Name }
