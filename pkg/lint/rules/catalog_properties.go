package rules

import (
	"slices"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

func checkCatalogRequirements(p *load.Package) []finding.Finding {
	var found []finding.Finding
	for _, b := range p.Bundles {
		for i, each := range b.Value.Properties {
			if err := checkRequirement(each); err != nil {
				found = append(found, b.At("properties[%d].value", i).Errorf("OLM cannot resolve the %s of %s: %v", each.Type, b.Value.Name, err))
			}
		}
	}
	return found
}

func checkHeadMetadata(c channel) []finding.Finding {
	heads := c.Heads()
	if len(heads) != 1 {
		return nil
	}
	i := slices.IndexFunc(c.pkg.Bundles, func(b load.Blob[declcfg.Bundle]) bool { return b.Value.Name == heads[0].Name })
	if i < 0 {
		return nil // opm-validate reports it
	}

	head := c.pkg.Bundles[i]
	hasMetadata := slices.ContainsFunc(head.Value.Properties, func(p property.Property) bool { return p.Type == property.TypeCSVMetadata })
	if hasMetadata || head.Value.CsvJSON != "" {
		return nil
	}

	const message = "%s is the head of channel %s, and has neither olm.csv.metadata nor an embedded CSV for a console to show"
	return []finding.Finding{head.At("properties").Warnf(message, head.Value.Name, c.Name)}
}
