package config

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/version"
)

// DefaultKubernetes is what a chart is taken to support, as far as nothing says otherwise.
var DefaultKubernetes = Kubernetes{Min: version.Line{Major: 1, Minor: 25}, Max: version.Line{Major: 1, Minor: 36}}

// fillDefaults sets what a release cannot do without, and the config has left out.
func (c *Config) fillDefaults() {
	name := c.Chart.Name
	if !isLabel(name) {
		name = "chart" // check reports the name, and nothing that follows from it
	}

	c.Package = cmp.Or(c.Package, name+"-operator")
	c.API.Version = cmp.Or(c.API.Version, "v1alpha1")
	c.API.Namespace = cmp.Or(c.API.Namespace, name+"-system")
	c.API.Description = cmp.Or(c.API.Description, "An installation of "+name+". The spec holds the values of its Helm chart.")
	c.Operator.MemoryLimit = cmp.Or(c.Operator.MemoryLimit, "512Mi")
	if len(c.Kubernetes) == 0 {
		c.Kubernetes = []Kubernetes{DefaultKubernetes}
	}

	csv := &c.CSV
	csv.DisplayName = cmp.Or(csv.DisplayName, name)
	csv.Summary = cmp.Or(csv.Summary, "Installs and upgrades the Helm chart "+name+".")
	csv.Description = cmp.Or(csv.Description, csv.Summary)
	csv.Capabilities = cmp.Or(csv.Capabilities, "Seamless Upgrades")
	csv.Provider = cmp.Or(csv.Provider, "agones-olm")
	if len(csv.Categories) == 0 {
		csv.Categories = []string{"Application Runtime"}
	}
	if csv.Icon.Path == "" {
		csv.Icon = File{Path: "icon.svg", Data: iconOf(name)}
	}
}

// iconOf draws the chart's initial. Upstream's logo is upstream's, and is not in the chart.
func iconOf(name string) []byte {
	const icon = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 64 64"><rect width="64" height="64" rx="12" fill="#35507a"/>` +
		`<text x="32" y="45" font-family="sans-serif" font-size="38" text-anchor="middle" fill="#fff">%s</text></svg>` + "\n"
	return fmt.Appendf(nil, icon, strings.ToUpper(name[:1]))
}
