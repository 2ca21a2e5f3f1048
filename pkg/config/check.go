package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/agones-operator/agones-olm/pkg/internal/text"
)

var fieldTypes = []string{"object", "string", "integer", "boolean", "strings"}

// problems collects what is wrong with a config, so that one run shows all of it.
type problems []error

func (p *problems) unless(ok bool, format string, args ...any) {
	if !ok {
		*p = append(*p, fmt.Errorf(format, args...))
	}
}

func (p *problems) from(err error, key string) { p.unless(err == nil, "%s: %w", key, err) }

// check finds what the types cannot express, and normalises registry names.
func (c *Config) check() error {
	var p problems
	for _, name := range [][2]string{
		{"package", c.Package}, {"chart.name", c.Chart.Name}, {"api.version", c.API.Version},
		{"api.plural", c.API.Plural}, {"api.namespace", c.API.Namespace}, {"api.kind", strings.ToLower(c.API.Kind)},
	} {
		p.unless(len(validation.IsDNS1123Label(name[1])) == 0, "%s: %q must be letters, digits and '-', in lower case unless it is a kind", name[0], name[1])
	}
	p.unless(c.Package != c.Chart.Name, "package and chart.name must differ: each names an image repository")
	p.unless(strings.Contains(c.API.Group, "."), "api.group: %q must be a domain name", c.API.Group)
	p.unless(len(c.CSV.Icon.Data) > 0 && c.CSV.Icon.ImageType() != "", "csv.icon must name an SVG or PNG file")
	p.unless(len(c.Kubernetes) > 0 && slices.IsSortedFunc(c.Kubernetes, func(a, b Kubernetes) int { return a.From.Compare(b.From) }),
		"kubernetes must have at least one row, oldest first")
	_, err := resource.ParseQuantity(c.Operator.MemoryLimit)
	p.from(err, "operator.memoryLimit")
	for i, f := range c.API.Fields {
		p.unless(slices.Contains(fieldTypes, f.Type), "api.fields[%d].type: %q is not one of %s", i, f.Type, strings.Join(fieldTypes, ", "))
	}
	for i, w := range c.Waivers {
		p.unless(w.Rule != "" && strings.TrimSpace(w.Reason) != "", "waivers[%d] needs a rule and a reason", i)
	}
	p.from(text.CheckLogin(c.Chart.Repository), "chart.repository")
	c.checkImages(&p)
	c.checkAdapt(&p)
	c.checkCatalog(&p)
	return errors.Join(p...)
}

func (c *Config) checkImages(p *problems) {
	var err error
	c.Registry, err = ParseRegistry(c.Registry)
	p.from(err, "registry")
	if c.Operator.BaseImage != "" {
		c.Operator.BaseImage, err = ParseImage(c.Operator.BaseImage)
		p.from(err, "operator.baseImage")
	}
	for i, r := range c.Images.Replace {
		c.Images.Replace[i].With, err = ParseImage(r.With)
		p.from(err, fmt.Sprintf("images.replace[%d].with", i))
	}
	for i := range c.Images.Mirrors {
		m := &c.Images.Mirrors[i]
		m.Source, err = ParseRegistry(m.Source)
		p.from(err, fmt.Sprintf("images.mirrors[%d].source", i))
		m.Mirror, err = ParseRegistry(m.Mirror)
		p.from(err, fmt.Sprintf("images.mirrors[%d].mirror", i))
	}
}

func (c *Config) checkAdapt(p *problems) {
	for i, e := range c.Adapt.Edits {
		_, err := regexp.Compile(e.Find)
		p.from(err, fmt.Sprintf("adapt.edits[%d].find", i))
		p.unless(e.Find != "", "adapt.edits[%d].find is empty", i)
	}
	for i, d := range c.Adapt.Drop {
		p.unless(d.Path != "", "adapt.drop[%d].path is empty", i)
	}
	for i, cert := range c.Adapt.Certificates {
		p.unless(len(validation.IsDNS1123Label(cert.Name)) == 0, "adapt.certificates[%d].name: %q must be lower-case letters, digits and '-'", i, cert.Name)
	}
}

func (c *Config) checkCatalog(p *problems) {
	for i, v := range c.Catalog.Rebuilds {
		p.unless(v.Release > 0, "catalog.rebuilds[%d]: %s has no rebuild number; write %s-1", i, v, v)
	}
	for i, d := range c.Catalog.Deprecations {
		p.unless((d.Version == nil) != (d.Channel == ""), "catalog.deprecations[%d] needs either a version or a channel", i)
		p.unless(strings.TrimSpace(d.Message) != "", "catalog.deprecations[%d] needs a message", i)
	}
}
