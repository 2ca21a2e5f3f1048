package rules

import (
	"slices"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

// semverChannels are the only channels that a semver template has.
var semverChannels = []string{"Candidate", "Fast", "Stable"}

func checkReleaseConfigSchema(b *load.Bundle) []finding.Finding {
	config := b.ReleaseConfig
	if config == nil {
		return nil
	}

	found := typeFaults(config, "catalog_templates")
	if config.Err == nil && len(config.Value.Templates) == 0 {
		found = append(found, config.At("catalog_templates").Errorf("catalog_templates must list at least one template"))
	}

	for i, t := range config.Value.Templates {
		if t.Template == "" || !isSet(t.Channels) {
			at := config.At("catalog_templates[%d]", i)
			found = append(found, at.Errorf("a template needs template_name, and channels with one or more different names"))
		}
		if t.Skips != nil && !isSet(t.Skips) {
			at := config.At("catalog_templates[%d].skips", i)
			found = append(found, at.Errorf("skips must have one or more different names"))
		}
	}
	return found
}

func checkReleaseConfig(b *load.Bundle) []finding.Finding {
	config := b.ReleaseConfig
	if config == nil || b.Operator == nil {
		return nil
	}
	if !b.Operator.UsesFBC() {
		fault := config.At("").Errorf("%s is for file-based catalogs, which %s does not turn on", load.ReleaseConfigFile, load.CIFile)
		return []finding.Finding{fault.WithRemedy("Set fbc.enabled, or remove the file.")}
	}
	mappings := b.Operator.CI.Value.FBC.Mappings

	var found []finding.Finding
	for i, t := range config.Value.Templates {
		mapped := slices.IndexFunc(mappings, func(m load.TemplateMapping) bool { return m.Template == t.Template })
		if mapped < 0 {
			at := config.At("catalog_templates[%d].template_name", i)
			found = append(found, at.Errorf("template %q is not in the catalog_mapping of %s", t.Template, load.CIFile))
			continue
		}

		for j, name := range t.Channels {
			if mappings[mapped].Type == semverTemplate && !slices.Contains(semverChannels, name) {
				at := config.At("catalog_templates[%d].channels[%d]", i, j)
				found = append(found, at.Errorf("a semver template has no channel %q", name).WithRemedy("Use Candidate, Fast or Stable."))
			}
		}
	}
	return found
}
