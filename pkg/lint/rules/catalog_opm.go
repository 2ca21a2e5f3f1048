package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/pkg/lint/parallel"
)

// treeBranch matches the drawing in opm's tree of errors.
var treeBranch = regexp.MustCompile(`\n[\s│├└─]*`)

func checkWithOPM(c *load.Catalog) []finding.Finding {
	return slices.Concat(c.Misread, slices.Concat(parallel.Map(c.Packages, opmFaults)...))
}

// opmFaults takes a package's verdict from opm's own code, the edges apart. That code stops at its first fault and names
// no line, so a package that it refuses is searched for all the faults that we know how to place.
func opmFaults(p *load.Package) []finding.Finding {
	inChannels := channelFaults(p)
	_, err := declcfg.ConvertToModel(withoutChains(withoutBulk(p)))
	if err == nil && len(inChannels) == 0 {
		return nil
	}

	faults := slices.Concat(declarationFaults(p), inChannels, bundleFaults(p), deprecationFaults(p))
	if len(faults) == 0 {
		oneLine := treeBranch.ReplaceAllString(strings.TrimSpace(err.Error()), " ")
		faults = append(faults, p.Origin().Errorf("%s", oneLine))
	}
	return faults
}

// withoutBulk leaves out the large properties that are known to parse, which opm would parse and encode thrice more.
func withoutBulk(p *load.Package) declcfg.DeclarativeConfig {
	isBulky := func(each property.Property) bool {
		return each.Type == property.TypeCSVMetadata || each.Type == property.TypeBundleObject
	}

	config := p.Config()
	for i, b := range config.Bundles {
		// With build metadata, opm looks among them for the bundle that this one stands in for.
		parsed := p.Properties[i]
		if parsed != nil && !slices.ContainsFunc(parsed.Packages, func(v property.Package) bool { return strings.Contains(v.Version, "+") }) {
			config.Bundles[i].Properties = slices.DeleteFunc(slices.Clone(b.Properties), isBulky)
		}
	}
	return config
}

// withoutChains has each channel's first entry skip all the others. opm's time grows with the square of a chain
// of replaces, and channelFaults has come to the same verdict on the real edges.
func withoutChains(config declcfg.DeclarativeConfig) declcfg.DeclarativeConfig {
	for c, written := range config.Channels {
		entries := make([]declcfg.ChannelEntry, len(written.Entries))
		for i, entry := range written.Entries {
			entries[i].Name = entry.Name
			if i > 0 {
				entries[0].Skips = append(entries[0].Skips, entry.Name)
			}
		}
		config.Channels[c].Entries = entries
	}
	return config
}

func declarationFaults(p *load.Package) []finding.Finding {
	if len(p.Declarations) == 0 {
		fault := p.Origin().Errorf("unknown package %q: no olm.package blob has that name", p.Name)
		return []finding.Finding{fault.WithRemedy("Correct the name, or add that blob.")}
	}

	var found []finding.Finding
	for _, again := range p.Declarations[1:] {
		found = append(found, again.At("name").Errorf("duplicate package %q; the first is at %s", p.Name, p.Origin()).
			WithRemedy("Keep one. If these are separate catalogs, name each as a target of its own."))
	}
	if len(validation.IsDNS1123Label(p.Name)) > 0 {
		found = append(found, p.Origin().Errorf("invalid package name %q", p.Name).WithRemedy(PackageNameRemedy))
	}

	first := p.Declarations[0]
	if name := first.Value.DefaultChannel; name == "" || p.Channel(name) == nil {
		found = append(found, first.At("defaultChannel").Errorf("the default channel %q is not a channel of %s", name, p.Name).
			WithRemedy("Set defaultChannel to the name of an olm.channel."))
	}
	return found
}

func deprecationFaults(p *load.Package) []finding.Finding {
	bundles := p.BundleNames()
	exists := func(ref declcfg.PackageScopedReference) bool {
		switch ref.Schema {
		case declcfg.SchemaPackage:
			return ref.Name == ""
		case declcfg.SchemaChannel:
			return p.Channel(ref.Name) != nil
		case declcfg.SchemaBundle:
			return bundles[ref.Name]
		}
		return false
	}

	var found []finding.Finding
	for i, blob := range p.Deprecations {
		if i > 0 {
			found = append(found, blob.At("").Errorf("package %s has a second olm.deprecations blob", p.Name).
				WithRemedy("Join their entries in one blob."))
		}

		for j, entry := range blob.Value.Entries {
			ref := entry.Reference
			if !exists(ref) {
				at := blob.At("entries[%d].reference", j)
				found = append(found, at.Errorf("cannot deprecate %s %q in package %s", cmp.Or(ref.Schema, "(no schema)"), ref.Name, p.Name).
					WithRemedy("Refer to an olm.bundle or olm.channel that exists, or to olm.package with no name."))
			}
			if entry.Message == "" {
				found = append(found, blob.At("entries[%d]", j).Errorf("the deprecation of %s has no message", cmp.Or(ref.Name, p.Name)).
					WithRemedy("Tell users what to move to."))
			}
		}
	}
	return found
}
