package config

// API describes the operator's own custom resource.
type API struct {
	Group       string  `yaml:"group" doc:"API group."`
	Version     string  `yaml:"version" doc:"API version. Default: v1alpha1."`
	Kind        string  `yaml:"kind" doc:"Kind."`
	Plural      string  `yaml:"plural" doc:"Resource name."`
	Namespace   string  `yaml:"namespace" doc:"Suggested namespace of the operator and the resource. Default: chart.name, followed by -system."`
	Description string  `yaml:"description" doc:"Description of the kind. Default: a sentence that names the chart."`
	Example     Values  `yaml:"example" doc:"Spec of the example resource."`
	Fields      []Field `yaml:"fields" doc:"Values to type and describe. All others are accepted as they are."`
}

// Field types and describes one value of the resource.
type Field struct {
	Path        string `yaml:"path" doc:"Dotted path under spec."`
	Type        string `yaml:"type" doc:"object, string, integer, boolean or strings."`
	Pattern     string `yaml:"pattern" doc:"Regular expression that a string must match."`
	Title       string `yaml:"title" doc:"Label in the console's form."`
	Description string `yaml:"description" doc:"Shown by kubectl explain and the console."`
}

// CSV is the listing of the operator.
type CSV struct {
	DisplayName  string            `yaml:"displayName" doc:"Name in listings. Default: chart.name."`
	Summary      string            `yaml:"summary" doc:"One sentence for the tile. Default: one that names the chart."`
	Description  string            `yaml:"description" doc:"Markdown for the detail page. Default: the summary."`
	Icon         File              `yaml:"icon" doc:"SVG or PNG file. Default: the chart's initial."`
	Categories   []string          `yaml:"categories" doc:"OperatorHub categories. Default: Application Runtime."`
	Capabilities string            `yaml:"capabilities" doc:"OperatorHub capability level. Default: Seamless Upgrades."`
	Keywords     []string          `yaml:"keywords" doc:"Search words."`
	Provider     string            `yaml:"provider" doc:"Who publishes the operator. Default: agones-olm."`
	Repository   string            `yaml:"repository" doc:"URL of the source."`
	License      string            `yaml:"license" doc:"SPDX expression for the images' annotations."`
	Maintainers  []Maintainer      `yaml:"maintainers" doc:"Whom users can write to. Default: nobody, which export community refuses."`
	Links        []Link            `yaml:"links" doc:"Further reading."`
	Annotations  map[string]string `yaml:"annotations" doc:"More annotations for the CSV. They win over generated ones."`
	Owned        []OwnedAPI        `yaml:"owned" doc:"One entry for each of the chart's CRDs."`
	DescribeCRDs bool              `yaml:"describeCRDs" doc:"Describe a CRD that has no such entry by its own schema. Otherwise it stops the release."`
}

// Maintainer is a contact.
type Maintainer struct {
	Name  string `yaml:"name" doc:"Person or team."`
	Email string `yaml:"email" doc:"Address."`
}

// Link is a named URL.
type Link struct {
	Name string `yaml:"name" doc:"Text."`
	URL  string `yaml:"url" doc:"Target."`
}

// OwnedAPI describes one of the chart's CRDs.
type OwnedAPI struct {
	Kind        string       `yaml:"kind" doc:"Kind of the CRD."`
	DisplayName string       `yaml:"displayName" doc:"Name in the console."`
	Description string       `yaml:"description" doc:"One or two sentences."`
	Resources   []Resource   `yaml:"resources" doc:"Kinds that an object of this kind creates or uses."`
	Spec        []Descriptor `yaml:"spec" doc:"Fields under spec. One that a version lacks is left out there."`
	Status      []Descriptor `yaml:"status" doc:"Fields under status, likewise."`
	Example     Values       `yaml:"example" doc:"Spec of the example object."`
}

// Resource is a kind that an owned API works with.
type Resource struct {
	Kind    string `yaml:"kind" doc:"Kind."`
	Version string `yaml:"version" doc:"API version, without the group."`
}

// Descriptor explains one field to the console.
type Descriptor struct {
	Path        string `yaml:"path" doc:"Dotted path."`
	Title       string `yaml:"title" doc:"Label."`
	Description string `yaml:"description" doc:"Help text."`
}
