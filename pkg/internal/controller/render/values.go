package render

import (
	"slices"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

// hasSecondDriver tells a chart that may be anyone's from one whose resources were first served by the stock runtime.
func hasSecondDriver(loaded *chart.Chart) bool {
	return slices.ContainsFunc(loaded.Templates, func(f *common.File) bool { return f.Name == "templates/_render.tpl" })
}

// floatNumbers gives numbers the type that they have in a values file, which some templates test for.
// A large one stays whole, or it would be printed as 1e+06.
func floatNumbers(value any) any {
	const large = 1_000_000
	switch value := value.(type) {
	case map[string]any:
		for key, child := range value {
			value[key] = floatNumbers(child)
		}
	case []any:
		for i, child := range value {
			value[i] = floatNumbers(child)
		}
	case int64:
		if -large < value && value < large {
			return float64(value)
		}
	}
	return value
}
