package rules

import (
	"github.com/blang/semver/v4"
	"github.com/distribution/reference"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

func bundleFaults(p *load.Package) []finding.Finding {
	inChannel := map[string]bool{}
	for _, c := range p.Channels {
		for _, entry := range c.Value.Entries {
			inChannel[entry.Name] = true
		}
	}

	var found []finding.Finding
	placeOfName := map[string]finding.Place{}
	nameOfVersion := map[string]string{}
	for _, b := range p.Bundles {
		name := b.Value.Name
		at := b.At("name")
		if first, repeated := placeOfName[name]; repeated {
			found = append(found, at.Errorf("duplicate bundle %q; the first is at %s", name, first).WithRemedy("Keep one."))
			continue
		}
		placeOfName[name] = at

		if !inChannel[name] {
			found = append(found, at.Errorf("bundle %q is in no channel", name).WithRemedy("Add an entry for it, or remove the blob."))
		}
		if release, known := p.Releases[name]; known {
			version := release.Label()
			if other, taken := nameOfVersion[version]; taken {
				found = append(found, at.Errorf("duplicate version %s, in %s and %s", version, other, name).
					WithRemedy("Give each bundle its own version."))
			}
			nameOfVersion[version] = name
		}

		found = append(found, propertyFaults(b)...)
		found = append(found, imageFaults(b)...)
	}
	return found
}

func propertyFaults(b load.Blob[declcfg.Bundle]) []finding.Finding {
	name, pkg := b.Value.Name, b.Value.Package
	parsed, err := property.Parse(b.Value.Properties)
	if err != nil {
		return []finding.Finding{b.At("properties").Errorf("bundle %s: %v", name, err)}
	}
	if count := len(parsed.Packages); count != 1 {
		return []finding.Finding{b.At("properties").Errorf("bundle %s must have exactly one olm.package property, and has %d", name, count)}
	}
	declared := parsed.Packages[0]

	var found []finding.Finding
	if declared.PackageName != pkg {
		at := load.PropertyAt(b, property.TypePackage, "packageName")
		found = append(found, at.Errorf("bundle %s is in package %q, but its property says %q", name, pkg, declared.PackageName))
	}
	if _, err := semver.Parse(declared.Version); err != nil {
		at := load.PropertyAt(b, property.TypePackage, "version")
		found = append(found, at.Errorf("opm and OLM cannot read the version %q of %s: %v", declared.Version, name, err).
			WithRemedy("Write all three numbers and no v, as in 1.60.0."))
	}

	releaseName := pkg + "-v" + declared.Version + "-" + declared.Release
	if declared.Release != "" && name != releaseName {
		found = append(found, b.At("name").Errorf("bundle %s has a release, so its name must be %s", name, releaseName))
	}
	return found
}

func imageFaults(b load.Blob[declcfg.Bundle]) []finding.Finding {
	var found []finding.Finding
	check := func(at finding.Place, image string) {
		if _, err := reference.ParseNormalizedNamed(image); image != "" && err != nil {
			found = append(found, at.Errorf("bundle %s: invalid image %q: %v", b.Value.Name, image, err))
		}
	}

	check(b.At("image"), b.Value.Image)
	for i, related := range b.Value.RelatedImages {
		check(b.At("relatedImages[%d].image", i), related.Image)
	}
	if b.Value.Image == "" && len(b.Value.Objects) == 0 {
		found = append(found, b.At("image").Errorf("bundle %s has no image", b.Value.Name))
	}
	return finding.DefaultRemedy(ImageRemedy, found)
}
