package operator

import (
	"slices"

	"github.com/agones-operator/agones-olm/pkg/config"
)

// Fields returns the values that the CRD types: the config's, and the operator's own.
func Fields(cfg *config.Config) []config.Field {
	return append(slices.Clone(cfg.API.Fields),
		config.Field{Path: "operator", Type: "object", Title: "Operator", Description: "Settings that the operator adds to the chart."},
		config.Field{
			Path: "operator.rotateCertificates", Type: "string", Title: "Rotate certificates",
			Description: "Any text, such as a date. Changing it reissues every generated certificate, and the pods roll.",
		})
}
