// Package config reads the settings that say which chart to release, and how.
//
// The doc tags are the source of the JSON Schema and of the config reference.
package config

import (
	"github.com/agones-operator/agones-olm/pkg/version"
)

// FormatVersion is the newest config format that this tool reads.
const FormatVersion = 1

// Config is one config file, with the files that it names loaded.
type Config struct {
	FormatVersion int          `yaml:"formatVersion" doc:"Format of this file: 1."`
	Extends       string       `yaml:"extends" doc:"A built-in config to start from."`
	Package       string       `yaml:"package" doc:"OLM package name. Default: chart.name, followed by -operator."`
	Registry      string       `yaml:"registry" doc:"Registry and namespace that generated files name. Nothing is pushed there without --registry. Default: registry.invalid, which cannot resolve."`
	Repositories  Repositories `yaml:"repositories" doc:"Names of the three image repositories. They cannot change once a version is published."`
	Chart         Chart        `yaml:"chart" doc:"The upstream chart."`
	Adapt         Adapt        `yaml:"adapt" doc:"How the chart is changed to run under the operator."`
	CRDs          CRDs         `yaml:"crds" doc:"The chart's CRDs, which move into the bundle."`
	Profiles      []Profile    `yaml:"profiles" doc:"Sets of values that together turn on every optional object. Their renders give the RBAC and images."`
	Images        Images       `yaml:"images" doc:"The images that the chart runs."`
	API           API          `yaml:"api" doc:"The custom resource whose spec is the chart's values."`
	Operator      Operator     `yaml:"operator" doc:"The operator's image and rights."`
	Kubernetes    []Kubernetes `yaml:"kubernetes" doc:"Supported Kubernetes versions, oldest first. A row holds until the next one. Default: 1.25 to 1.36."`
	CSV           CSV          `yaml:"csv" doc:"What OperatorHub and the console show."`
	Catalog       Catalog      `yaml:"catalog" doc:"Rebuilds, deprecations and the form of the catalog."`
	Publish       Publish      `yaml:"publish" doc:"How images are made, so that a run by hand and the workflow agree. A flag overrides its key."`
	Install       Install      `yaml:"install" doc:"What install and uninstall must know of the chart."`
	Test          Test         `yaml:"test" doc:"What test does beyond its own steps."`
	Waivers       []Waiver     `yaml:"waivers" doc:"Rules of validate that do not apply to this project."`

	origin origin
}

// Chart names the upstream chart.
type Chart struct {
	Name         string        `yaml:"name" doc:"Chart name."`
	Repository   string        `yaml:"repository" doc:"Helm repository: an http, https, oci or file URL, or a folder."`
	Versions     version.Range `yaml:"versions" doc:"Versions to vendor when --versions is not given. Default: all but pre-releases."`
	TagValue     string        `yaml:"tagValue" doc:"Path of the image tag, which must equal the chart's version. With it, so must appVersion."`
	FeatureGates FeatureGates  `yaml:"featureGates" doc:"How the chart lists and sets feature gates."`
}

// FeatureGates says how to turn on every gate, including those of versions yet to come.
type FeatureGates struct {
	File      string `yaml:"file" doc:"Chart file whose keys are the gates. A version without it has none."`
	Value     string `yaml:"value" doc:"Path of the value that takes NAME=true pairs."`
	Separator string `yaml:"separator" doc:"What joins the pairs."`
}

// CRDs says where the chart keeps its CRDs.
type CRDs struct {
	Templates string   `yaml:"templates" doc:"Folder under templates/ that renders the CRDs, and nothing else."`
	Anywhere  bool     `yaml:"anywhere" doc:"Take the CRDs from whichever templates render them, under any profile."`
	Switch    string   `yaml:"switch" doc:"Path of the value that turns the CRDs on. A resource must leave it off."`
	ShapedBy  []string `yaml:"shapedBy" doc:"Paths of values that only shape the CRDs. A resource must not change them."`
	Values    Values   `yaml:"values" doc:"Values for rendering the CRDs. They also become the chart's defaults."`

	Held     []HeldIn         `yaml:"held" doc:"Changes to the CRDs that are undone, because OLM v1 would refuse the upgrade."`
	HoldFrom *version.Version `yaml:"holdFrom" doc:"The newest chart that held accounts for. For later ones, vendor works out the holds by itself. Default: it never does."`
}

// Hold keeps a field that upstream has removed or, if it has no schema, leaves one optional that upstream now requires.
type Hold struct {
	CRD    string `yaml:"crd" json:"crd" doc:"The CRD's name."`
	Field  string `yaml:"field" json:"field" doc:"API version and path, as diff prints them, such as v1.spec.ports[].name."`
	Schema Values `yaml:"schema" json:"schema,omitempty" doc:"Schema of the removed field. Without one, the field is taken out of required."`
}

// HeldIn is the holds of some versions.
type HeldIn struct {
	Versions version.Range `yaml:"versions" doc:"Chart versions that need them."`
	Holds    []Hold        `yaml:"holds" doc:"The changes to undo."`
}

// Profile is a set of chart values to render.
type Profile struct {
	Name            string        `yaml:"name" doc:"Name used in findings."`
	Versions        version.Range `yaml:"versions" doc:"Chart versions that have these values. Default: all."`
	AllFeatureGates bool          `yaml:"allFeatureGates" doc:"Turn on every feature gate."`
	APIVersions     []string      `yaml:"apiVersions" doc:"What .Capabilities.APIVersions has besides Kubernetes's stable APIs, as GROUP/VERSION or GROUP/VERSION/KIND."`
	OldKubernetes   bool          `yaml:"oldKubernetes" doc:"Render for the oldest supported Kubernetes, and not the newest."`
	Guessed         bool          `yaml:"guessed" doc:"The values need only render, so test passes over the profile if the API server finds its objects invalid."`
	Values          Values        `yaml:"values" doc:"Chart values."`
}

// Images says where the chart's images come from.
type Images struct {
	Values  string        `yaml:"values" doc:"Path of the values whose children each give an image's name. A profile must render every one."`
	Paths   []string      `yaml:"paths" doc:"Paths of more values that each give one image: as text, or under repository or name. A profile must render every one."`
	Replace []Replacement `yaml:"replace" doc:"Images written into templates that no longer exist."`
	Mirrors []Mirror      `yaml:"mirrors" doc:"Registries that stand in for upstream's."`

	Architectures []Architecture `yaml:"architectures" doc:"What the images are built for. The CSV offers the operator nowhere else. Default: whatever the operator is built for."`
}

// Architecture is a processor that the chart's images exist for.
type Architecture struct {
	Name     string        `yaml:"name" doc:"Go's name for it, such as arm64."`
	Versions version.Range `yaml:"versions" doc:"Chart versions whose images all have it. Default: all."`
}

// Replacement swaps every tag of a repository for one image.
type Replacement struct {
	Repository string `yaml:"repository" doc:"Repository as the template writes it, without a tag."`
	With       string `yaml:"with" doc:"Image to run instead."`
}

// Mirror moves every image under one prefix to another.
type Mirror struct {
	Source string `yaml:"source" doc:"Registry, namespace or repository, fully qualified."`
	Mirror string `yaml:"mirror" doc:"What takes its place."`
}

// Operator holds the settings of the operator itself.
type Operator struct {
	BaseImage     string    `yaml:"baseImage" doc:"Image on which the controller is laid, such as a UBI. Default: none, so the image holds only the controller and the chart."`
	MemoryLimit   string    `yaml:"memoryLimit" doc:"Memory limit of the operator's container. Default: 512Mi."`
	BindableRoles []string  `yaml:"bindableRoles" doc:"Built-in roles that the chart may bind. Any other stops the release."`
	RollBackEdits bool      `yaml:"rollBackEdits" doc:"Let the operator take back an edit whose pods do not become ready. Leave it off for a chart that migrates data."`
	Removes       []Removal `yaml:"removes" doc:"Kinds that earlier versions made and later ones do not. The operator may still delete them, as an upgrade must."`
}

// Removal is a kind that the chart has stopped rendering.
type Removal struct {
	Resource string        `yaml:"resource" doc:"Its name in RBAC, as RESOURCE.GROUP, such as cronjobs.batch."`
	Versions version.Range `yaml:"versions" doc:"Chart versions whose operator may delete it. Default: all."`
}

// Kubernetes is the range of Kubernetes that a stretch of chart versions supports.
type Kubernetes struct {
	From version.Line `yaml:"from" doc:"First chart minor of the row."`
	Min  version.Line `yaml:"min" doc:"Oldest Kubernetes minor; becomes minKubeVersion."`
	Max  version.Line `yaml:"max" doc:"Newest Kubernetes minor that upstream tests."`
}

// Catalog shapes the upgrade graph.
type Catalog struct {
	Rebuilds      []version.Version `yaml:"rebuilds" doc:"Rebuilds to ship, such as 1.60.0-1. Each replaces the build before it."`
	AcceptGaps    []version.Line    `yaml:"acceptGaps" doc:"Minors that may be missing from the graph, so that later ones need not wait."`
	Deprecations  []Deprecation     `yaml:"deprecations" doc:"Versions and channels to mark as deprecated. They stay in the graph."`
	BundleObjects bool              `yaml:"bundleObjects" doc:"Write olm.bundle.object instead of olm.csv.metadata, for OpenShift before 4.17."`
}

// Deprecation marks one version or one channel.
type Deprecation struct {
	Version *version.Version `yaml:"version" doc:"The build to deprecate."`
	Channel string           `yaml:"channel" doc:"The channel to deprecate."`
	Message string           `yaml:"message" doc:"What users are told."`
}

// Values is a tree of chart values or a custom resource's spec, which have no Go type.
type Values map[string]any

// KubernetesFor returns the row that holds for v.
func (c *Config) KubernetesFor(v version.Version) (row Kubernetes, found bool) {
	for _, r := range c.Kubernetes {
		if r.From.Compare(v.Line()) <= 0 {
			row, found = r, true
		}
	}
	return row, found
}
