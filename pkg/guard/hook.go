package guard

import (
	"math"
	"slices"

	release "helm.sh/helm/v4/pkg/release/v1"
)

const hookName = "agones-olm-guard"

// WithHook adds a delete hook that no cluster can create. "helm uninstall" runs it before all else, and so ends with
// nothing deleted. Its error quotes the hook's path.
func WithHook(hooks []*release.Hook, kind string) []*release.Hook {
	return append(slices.Clone(hooks), &release.Hook{
		Name:     hookName,
		Path:     "(an operator manages this release: delete its " + kind + " resource instead)",
		Manifest: "{apiVersion: agones-olm.invalid/v1, kind: ManagedByOperator, metadata: {name: " + hookName + "}}",
		Events:   []release.HookEvent{release.HookPreDelete},
		Weight:   math.MinInt32,
	})
}

// WithoutHook returns the chart's own hooks among those of a stored release.
func WithoutHook(hooks []*release.Hook) []*release.Hook {
	return slices.DeleteFunc(slices.Clone(hooks), func(hook *release.Hook) bool { return hook.Name == hookName })
}
