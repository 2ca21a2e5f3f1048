package config

import (
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Adapt lists the transforms that turn an upstream chart into the operator's chart.
// One that no longer applies to a version stops that version.
type Adapt struct {
	Driver        int           `yaml:"driver" doc:"Has no effect, and may be deleted."`
	Generated     []string      `yaml:"generated" doc:"Templates in which .Release.Revision stays a number although there are certificates. It has no other effect."`
	Drop          []Drop        `yaml:"drop" doc:"Chart files that reach no image."`
	Edits         []Edit        `yaml:"edits" doc:"Changes to the text of templates, made before all others."`
	Certificates  []Certificate `yaml:"certificates" doc:"Generated certificates that get a name, so that they can be adopted from a cluster and can roll pods. Any other is kept too."`
	SharedSecrets []string      `yaml:"sharedSecrets" doc:"Secrets of the chart to which users add keys of their own. The release keeps those keys."`
	Hooks         []Hook        `yaml:"hooks" doc:"Helm hooks that have been reviewed. Any other stops the release."`
	Schema        []SchemaFix   `yaml:"schema" doc:"Corrections to a values.schema.json that refuses values which the chart can use."`
	Gates         []Gate        `yaml:"gates" doc:"Corrections to the gates in chart.featureGates.file. If & joins the gates, the operator refuses any other."`
	Defaults      Values        `yaml:"defaults" doc:"Values that replace or add to the chart's defaults."`
	Overlay       File          `yaml:"overlay" doc:"File of Helm templates that check values and patch objects; see charts.md."`
}

// Drop removes files from the chart.
type Drop struct {
	Path     string        `yaml:"path" doc:"File or folder. The first entry that matches counts."`
	Versions version.Range `yaml:"versions" doc:"Chart versions that have it. Default: all."`
	Instead  string        `yaml:"instead" doc:"What users are told when their values would have used the file."`
}

// Edit rewrites part of a template.
type Edit struct {
	Template string        `yaml:"template" doc:"Path under templates/."`
	Versions version.Range `yaml:"versions" doc:"Chart versions to edit. Default: all."`
	Find     string        `yaml:"find" doc:"Regular expression, in Go's syntax."`
	Replace  string        `yaml:"replace" doc:"Literal text that replaces each match."`
}

// SchemaFix replaces what the chart's schema says of some values.
type SchemaFix struct {
	Paths    []string      `yaml:"paths" doc:"Paths of the values."`
	Versions version.Range `yaml:"versions" doc:"Chart versions to correct. Default: all."`
	With     Values        `yaml:"with" doc:"JSON Schema that takes the place of the chart's. Default: any value passes."`
}

// Gate is a feature gate of the chart's programs.
type Gate struct {
	Name     string        `yaml:"name" doc:"Name of the gate."`
	Versions version.Range `yaml:"versions" doc:"Chart versions to correct. Default: all."`
	Unknown  bool          `yaml:"unknown" doc:"The chart lists it, but its programs refuse it."`
}

// Certificate names one call of genCA, genSignedCert or genSelfSignedCert.
type Certificate struct {
	Name     string        `yaml:"name" doc:"Its name in the kept Secret. Renaming it reissues it."`
	Versions version.Range `yaml:"versions" doc:"Chart versions that make this call. Default: all."`
	Template string        `yaml:"template" doc:"Path under templates/ of the call."`
	Variable string        `yaml:"variable" doc:"Template variable that takes the result, without the $."`
	Restarts []string      `yaml:"restarts" doc:"Templates whose .Release.Revision becomes its checksum, so that their pods roll. One that no certificate names follows all."`
	Grace    string        `yaml:"grace" doc:"For clients that hold copies: after a rotation the old one is still served, or still trusted. One of served and trusted."`
}

// Hook accepts the hooks of one template.
type Hook struct {
	Template string `yaml:"template" doc:"Path under templates/."`
	Event    string `yaml:"event" doc:"Value of the helm.sh/hook annotation."`
}
