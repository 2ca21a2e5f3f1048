package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/agones-operator/agones-olm/pkg/text"
)

var fieldTypes = []string{"object", "string", "integer", "boolean", "strings"}

// check finds what the types cannot express, and normalises the names of registries and images.
func (c *Config) check(p *problems) {
	checkLabel(p, "package", c.Package)
	c.checkRegistry(p)
	c.checkRepositories(p)
	c.checkChart(p)
	c.Adapt.check(p)
	c.Images.check(p)
	c.API.check(p)
	c.Operator.check(p)
	checkKubernetes(p, c.Kubernetes)
	c.CSV.check(p)
	c.Catalog.check(p)
	c.Publish.check(p)
	c.Test.check(p)
	checkWaivers(p, c.Waivers)
}

func (c *Config) checkChart(p *problems) {
	checkLabel(p, "chart.name", c.Chart.Name)
	if c.Package != "" && c.Package == c.Chart.Name {
		p.addf("package", "it must differ from chart.name, since each names an image repository")
	}
	p.add("chart.repository", text.CheckLogin(c.Chart.Repository))
}

func (a *Adapt) check(p *problems) {
	if a.Driver < 0 || a.Driver > 2 {
		p.addf("adapt.driver", "%d is neither 1 nor 2", a.Driver)
	}

	for i, drop := range a.Drop {
		p.require(fmt.Sprintf("adapt.drop[%d].path", i), drop.Path)
	}

	for i, edit := range a.Edits {
		key := fmt.Sprintf("adapt.edits[%d].find", i)
		if edit.Find == "" {
			p.missing(key)
		}
		_, err := regexp.Compile(edit.Find)
		p.add(key, err)
	}

	for i, fix := range a.Schema {
		if len(fix.Paths) == 0 {
			p.missing(fmt.Sprintf("adapt.schema[%d].paths", i))
		}
	}

	for i, certificate := range a.Certificates {
		key := fmt.Sprintf("adapt.certificates[%d]", i)
		checkLabel(p, key+".name", certificate.Name)
		p.require(key+".template", certificate.Template)
		p.require(key+".variable", certificate.Variable)
		if grace := certificate.Grace; grace != "" && grace != "served" && grace != "trusted" {
			p.addf(key+".grace", "%q is neither served nor trusted", grace)
		}
	}

	for i, gate := range a.Gates {
		p.require(fmt.Sprintf("adapt.gates[%d].name", i), gate.Name)
	}
}

func (images *Images) check(p *problems) {
	for i := range images.Replace {
		normalise(p, fmt.Sprintf("images.replace[%d].with", i), &images.Replace[i].With, ParseImage)
	}
	for i := range images.Mirrors {
		key, mirror := fmt.Sprintf("images.mirrors[%d]", i), &images.Mirrors[i]
		normalise(p, key+".source", &mirror.Source, ParseRegistry)
		normalise(p, key+".mirror", &mirror.Mirror, ParseRegistry)
	}
}

func (a *API) check(p *problems) {
	if p.require("api.group", a.Group) && !strings.Contains(a.Group, ".") {
		p.addf("api.group", "%q must be a domain name", a.Group)
	}
	checkLabel(p, "api.version", a.Version)
	if p.require("api.kind", a.Kind) && !isLabel(strings.ToLower(a.Kind)) {
		p.addf("api.kind", "%q must be letters, digits and '-'", a.Kind)
	}
	checkLabel(p, "api.plural", a.Plural)
	checkLabel(p, "api.namespace", a.Namespace)

	for i, field := range a.Fields {
		key := fmt.Sprintf("api.fields[%d].type", i)
		if p.require(key, field.Type) && !slices.Contains(fieldTypes, field.Type) {
			p.addf(key, "%q is not one of %s", field.Type, strings.Join(fieldTypes, ", "))
		}
	}
}

func (o *Operator) check(p *problems) {
	if o.BaseImage != "" {
		normalise(p, "operator.baseImage", &o.BaseImage, ParseImage)
	}

	if _, err := resource.ParseQuantity(o.MemoryLimit); err != nil {
		p.addf("operator.memoryLimit", "%q is not an amount such as 512Mi", o.MemoryLimit)
	}

	for i, removal := range o.Removes {
		key := fmt.Sprintf("operator.removes[%d].resource", i)
		if p.require(key, removal.Resource) && len(validation.IsDNS1123Subdomain(removal.Resource)) > 0 {
			p.addf(key, "%q is not a resource such as cronjobs.batch", removal.Resource)
		}
	}
}

func checkKubernetes(p *problems, rows []Kubernetes) {
	if !slices.IsSortedFunc(rows, func(a, b Kubernetes) int { return a.From.Compare(b.From) }) {
		p.addf("kubernetes", "the rows must be in order of from, oldest first")
	}
}

// placeholderMaintainer is nobody. Copies of an earlier built-in config name it.
var placeholderMaintainer = Maintainer{Name: "agones-olm maintainers", Email: "maintainers@example.com"}

func (c *CSV) check(p *problems) {
	c.Maintainers = slices.DeleteFunc(c.Maintainers, func(m Maintainer) bool { return m == placeholderMaintainer })

	// An icon that could not be read has been reported, and has no data at all.
	isEmpty := c.Icon.Data != nil && len(c.Icon.Data) == 0
	if isEmpty || c.Icon.ImageType() == "" {
		p.addf("csv.icon", "%q is not an SVG or PNG file", c.Icon.Path)
	}
}

func (c *Catalog) check(p *problems) {
	for i, rebuild := range c.Rebuilds {
		if rebuild.Release == 0 {
			p.addf(fmt.Sprintf("catalog.rebuilds[%d]", i), "%s has no rebuild number; write %[1]s-1", rebuild)
		}
	}

	for i, deprecation := range c.Deprecations {
		key := fmt.Sprintf("catalog.deprecations[%d]", i)
		hasVersion, hasChannel := deprecation.Version != nil, deprecation.Channel != ""
		if hasVersion == hasChannel {
			p.addf(key, "it needs either a version or a channel")
		}
		p.require(key+".message", deprecation.Message)
	}
}

func checkLabel(p *problems, key, value string) {
	if p.require(key, value) && !isLabel(value) {
		p.addf(key, "%q must be lower-case letters, digits and '-'", value)
	}
}

func isLabel(value string) bool { return len(validation.IsDNS1123Label(value)) == 0 }

// normalise replaces a required value with what parse makes of it.
func normalise(p *problems, key string, value *string, parse func(string) (string, error)) {
	if !p.require(key, *value) {
		return
	}
	parsed, err := parse(*value)
	p.add(key, err)
	*value = parsed
}
