package check

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"k8s.io/apimachinery/pkg/util/validation"
)

// checkWithOPM takes each package's verdict from opm's own code. That stops at its first fault and names
// no line, so a package that it refuses is searched for all the faults that we know how to place.
func checkWithOPM(c *catalog) []Finding {
	found := slices.Clone(c.misread)
	for _, p := range c.packages {
		_, err := declcfg.ConvertToModel(declcfg.DeclarativeConfig{
			Packages: values(p.declarations), Channels: values(p.channels), Bundles: values(p.bundles), Deprecations: values(p.deprecations),
		})
		if err == nil {
			continue
		}
		faults := slices.Concat(p.declarationFaults(), p.channelFaults(), p.bundleFaults(), p.deprecationFaults())
		if len(faults) == 0 {
			faults = []Finding{p.origin().errorf("%s", treeBranch.ReplaceAllString(strings.TrimSpace(err.Error()), " "))}
		}
		found = append(found, faults...)
	}
	return found
}

var treeBranch = regexp.MustCompile(`\n[\s│├└─]*`)

func values[T any](blobs []blob[T]) []T {
	all := make([]T, len(blobs))
	for i, b := range blobs {
		all[i] = b.value
	}
	return all
}

func (p *catalogPackage) origin() place {
	switch {
	case len(p.declarations) > 0:
		return p.declarations[0].at("name")
	case len(p.channels) > 0:
		return p.channels[0].at("package")
	case len(p.bundles) > 0:
		return p.bundles[0].at("package")
	}
	return p.deprecations[0].at("package")
}

func (p *catalogPackage) channel(name string) *blob[declcfg.Channel] {
	if i := slices.IndexFunc(p.channels, func(c blob[declcfg.Channel]) bool { return c.value.Name == name }); i >= 0 {
		return &p.channels[i]
	}
	return nil
}

func (p *catalogPackage) bundleNames() map[string]bool {
	names := map[string]bool{}
	for _, b := range p.bundles {
		names[b.value.Name] = true
	}
	return names
}

func (p *catalogPackage) declarationFaults() []Finding {
	if len(p.declarations) == 0 {
		return []Finding{p.origin().errorf("unknown package %q: no olm.package blob has that name", p.name).remedy("Correct the name, or add that blob.")}
	}
	var found []Finding
	first := p.declarations[0]
	for _, again := range p.declarations[1:] {
		found = append(found, again.at("name").errorf("duplicate package %q; the first is at %s", p.name, p.origin()).
			remedy("Keep one. If these are separate catalogs, name each as a target of its own."))
	}
	if faults := validation.IsDNS1123Label(p.name); len(faults) > 0 {
		found = append(found, p.origin().errorf("invalid package name %q", p.name).remedy(packageNameRemedy))
	}
	if name := first.value.DefaultChannel; name == "" || p.channel(name) == nil {
		found = append(found, first.at("defaultChannel").errorf("the default channel %q is not a channel of %s", name, p.name).
			remedy("Set defaultChannel to the name of an olm.channel."))
	}
	return found
}

func (p *catalogPackage) deprecationFaults() []Finding {
	var found []Finding
	bundles := p.bundleNames()
	for i, d := range p.deprecations {
		if i > 0 {
			found = append(found, d.at("").errorf("package %s has a second olm.deprecations blob", p.name).remedy("Join their entries in one blob."))
		}
		for j, entry := range d.value.Entries {
			ref := entry.Reference
			exists := ref.Schema == declcfg.SchemaPackage && ref.Name == "" || ref.Schema == declcfg.SchemaBundle && bundles[ref.Name] ||
				ref.Schema == declcfg.SchemaChannel && p.channel(ref.Name) != nil
			if !exists {
				found = append(found, d.at("entries[%d].reference", j).errorf("cannot deprecate %s %q in package %s", cmp.Or(ref.Schema, "(no schema)"), ref.Name, p.name).
					remedy("Refer to an olm.bundle or olm.channel that exists, or to olm.package with no name."))
			}
			if entry.Message == "" {
				found = append(found, d.at("entries[%d]", j).errorf("the deprecation of %s has no message", cmp.Or(ref.Name, p.name)).remedy("Tell users what to move to."))
			}
		}
	}
	return found
}
