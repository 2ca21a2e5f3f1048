package check

import (
	"slices"

	"github.com/blang/semver/v4"
	"github.com/distribution/reference"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
)

func (p *catalogPackage) bundleFaults() []Finding {
	var found []Finding
	listed, first, versions := map[string]bool{}, map[string]place{}, map[string]string{}
	for _, c := range p.channels {
		for _, entry := range c.value.Entries {
			listed[entry.Name] = true
		}
	}
	for _, b := range p.bundles {
		name, at := b.value.Name, b.at("name")
		if earlier, repeated := first[name]; repeated {
			found = append(found, at.errorf("duplicate bundle %q; the first is at %s", name, earlier).remedy("Keep one."))
			continue
		}
		if first[name] = at; !listed[name] {
			found = append(found, at.errorf("bundle %q is in no channel", name).remedy("Add an entry for it, or remove the blob."))
		}
		if release, known := p.releases[name]; known {
			if other, taken := versions[release.Label()]; taken {
				found = append(found, at.errorf("duplicate version %s, in %s and %s", release.Label(), other, name).remedy("Give each bundle its own version."))
			}
			versions[release.Label()] = name
		}
		found = slices.Concat(found, propertyFaults(b), imageFaults(b))
	}
	return found
}

func propertyAt(b blob[declcfg.Bundle], typ, field string) place {
	return b.at("properties[%d].value.%s", slices.IndexFunc(b.value.Properties, func(p property.Property) bool { return p.Type == typ }), field)
}

func propertyFaults(b blob[declcfg.Bundle]) []Finding {
	parsed, err := property.Parse(b.value.Properties)
	if err != nil {
		return []Finding{b.at("properties").errorf("bundle %s: %v", b.value.Name, err)}
	}
	if len(parsed.Packages) != 1 {
		return []Finding{b.at("properties").errorf("bundle %s must have exactly one olm.package property, and has %d", b.value.Name, len(parsed.Packages))}
	}
	var found []Finding
	declared := parsed.Packages[0]
	if declared.PackageName != b.value.Package {
		found = append(found, propertyAt(b, property.TypePackage, "packageName").errorf("bundle %s is in package %q, but its property says %q", b.value.Name, b.value.Package, declared.PackageName))
	}
	if _, err := semver.Parse(declared.Version); err != nil {
		found = append(found, propertyAt(b, property.TypePackage, "version").errorf("opm and OLM cannot read the version %q of %s: %v", declared.Version, b.value.Name, err).
			remedy("Write all three numbers and no v, as in 1.60.0."))
	}
	if want := b.value.Package + "-v" + declared.Version + "-" + declared.Release; declared.Release != "" && b.value.Name != want {
		found = append(found, b.at("name").errorf("bundle %s has a release, so its name must be %s", b.value.Name, want))
	}
	return found
}

func imageFaults(b blob[declcfg.Bundle]) []Finding {
	var found []Finding
	check := func(at place, image string) {
		if _, err := reference.ParseNormalizedNamed(image); image != "" && err != nil {
			found = append(found, at.errorf("bundle %s: invalid image %q: %v", b.value.Name, image, err).remedy(imageRemedy))
		}
	}
	check(b.at("image"), b.value.Image)
	for i, related := range b.value.RelatedImages {
		check(b.at("relatedImages[%d].image", i), related.Image)
	}
	if b.value.Image == "" && len(b.value.Objects) == 0 {
		found = append(found, b.at("image").errorf("bundle %s has no image", b.value.Name).remedy(imageRemedy))
	}
	return found
}

const imageRemedy = "Give a reference with no https://, as in example.com/team/image:v1."
