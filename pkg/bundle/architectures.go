package bundle

import (
	"slices"

	"github.com/agones-operator/agones-olm/pkg/config"
)

// usualArchitectures are those that a push builds by default.
var usualArchitectures = []string{"amd64", "arm64"}

// platformLabels offer the operator only on nodes that have both its image and the chart's. A console hides it elsewhere.
func platformLabels(in Input) map[string]string {
	built := in.Architectures
	if len(built) == 0 {
		built = usualArchitectures
	}
	shipped := in.Config.Images.Architectures

	labels := map[string]string{"operatorframework.io/os.linux": "supported"}
	for _, name := range built {
		hasIt := func(a config.Architecture) bool { return a.Name == name && a.Versions.Contains(in.Version.Upstream()) }
		if len(shipped) == 0 || slices.ContainsFunc(shipped, hasIt) {
			labels["operatorframework.io/arch."+name] = "supported"
		}
	}
	return labels
}
