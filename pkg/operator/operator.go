// Package operator describes the operator: the files in its image, its CRD, its permissions and its Deployment.
package operator

import (
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
)

// The layout of the operator's image.
const (
	Binary   = "/usr/local/bin/operator"
	ChartDir = "/opt/operator"
	UID      = 1001
)

// Entrypoint is the image's command. The Deployment's arguments follow it.
func Entrypoint() []string { return []string{Binary, "--chart=" + ChartDir} }

// Files returns what the operator's image adds to the controller, named from the image's root.
func Files(chart fileset.Set) fileset.Set { return chart.Under(ChartDir[1:]) }

// Chart takes the chart back out of an image's files. The image may be of any generation.
func Chart(files fileset.Set, cfg *config.Config) fileset.Set {
	if chart := files.Sub(ChartDir[1:]); len(chart) > 0 {
		return chart
	}
	return files.Sub("opt/helm/helm-charts/" + cfg.Chart.Name)
}
