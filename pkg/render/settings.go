package render

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/agones-operator/agones-olm/pkg/version"
)

// The files that an operator's chart has beside upstream's. Templates do not see them.
const (
	ownDir       = "olm/"
	SettingsFile = ownDir + "operator.json"
	OverlayFile  = ownDir + "overlay.tpl"
)

// Settings are what the config has to say to an operator at run time.
type Settings struct {
	// Resource is the kind whose spec holds the values.
	Resource Resource `json:"resource"`
	// Package is the OLM package. A release's values name it as operator.managedBy.
	Package string `json:"package"`

	// TagValue is the path of the images' tag, which says what version runs.
	TagValue string `json:"tagValue,omitempty"`
	// SkippedMinors are the minors just before the chart's own that an upgrade may leave out.
	SkippedMinors []version.Line `json:"skippedMinors,omitempty"`

	FixedValues []FixedValue `json:"fixedValues,omitempty"`
	// UsesOperatorKey says that upstream has values of its own under "operator".
	UsesOperatorKey bool `json:"usesOperatorKey,omitempty"`

	Certificates []Certificate `json:"certificates,omitempty"`
	// CountingTemplates read .Release.Revision as a number. In the others, it is a checksum of the Certificates.
	CountingTemplates []string `json:"countingTemplates,omitempty"`
	SharedSecrets     []string `json:"sharedSecrets,omitempty"`

	DroppedFiles []DroppedFile `json:"droppedFiles,omitempty"`
	// DroppedDigests are the SHA-256 of packaged keys and certificates. A copy in the cluster is never adopted.
	DroppedDigests []string `json:"droppedDigests,omitempty"`

	// CRDs are those of the bundle. RendersCRDs says that a template may render them too.
	CRDs        []CRD `json:"crds,omitempty"`
	RendersCRDs bool  `json:"rendersCRDs,omitempty"`
	// Services are those that the CRDs' conversion webhooks call.
	Services []RequiredService `json:"services,omitempty"`

	Images Images `json:"images"`
}

// Resource names the operator's own kind.
type Resource struct {
	Group   string `json:"group"`
	Version string `json:"version"`
	Kind    string `json:"kind"`
}

// GroupVersionKind is the kind as client libraries take it.
func (r Resource) GroupVersionKind() schema.GroupVersionKind { return schema.GroupVersionKind(r) }

// FixedValue is a value that a spec may not change.
type FixedValue struct {
	Path   string `json:"path"`
	Value  any    `json:"value"`
	Reason string `json:"reason"`
}

// Certificate names the call in Template whose result goes to Variable.
type Certificate struct {
	Name     string `json:"name"`
	Template string `json:"template"`
	Variable string `json:"variable"`
	// Restarts are the templates whose pods roll when it changes.
	Restarts []string `json:"restarts,omitempty"`
}

// DroppedFile is what a template gets in place of a file that the chart no longer has, and what to say if that is used.
type DroppedFile struct {
	Marker  string `json:"marker"`
	Instead string `json:"instead"`
}

// CRD is a definition that OLM installs before the operator.
type CRD struct {
	Name   string   `json:"name"`
	Group  string   `json:"group"`
	Kind   string   `json:"kind"`
	Served []string `json:"served"`
}

// RequiredService is a Service that every release must make, as NAMESPACE/NAME, and what to say if it does not.
type RequiredService struct {
	Name    string `json:"name"`
	Refusal string `json:"refusal"`
}
