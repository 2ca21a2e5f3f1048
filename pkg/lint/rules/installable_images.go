package rules

import (
	"cmp"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

func checkRelatedImages(b *load.Bundle) []finding.Finding {
	// A digest names an image with or without its tag.
	identity := func(image string) string { return cmp.Or(imageref.Digest(image), image) }

	// opm adds the containers' own images to the entry.
	listed := map[string]bool{}
	for _, related := range b.CSV.Spec.RelatedImages {
		listed[identity(related.Image)] = true
	}
	deployments := deploymentsOf(b)
	for _, d := range deployments {
		for _, c := range d.containers() {
			listed[identity(c.Image)] = true
		}
	}

	var found []finding.Finding
	for _, d := range deployments {
		for _, c := range d.containers() {
			for i, variable := range c.Env {
				if strings.HasPrefix(variable.Name, "RELATED_IMAGE") && variable.Value != "" && !listed[identity(variable.Value)] {
					at := d.at("%s.env[%d].value", c.path, i)
					found = append(found, at.Warnf("%s names %s, which relatedImages lacks, so no mirror copies it", variable.Name, variable.Value))
				}
			}
		}
	}
	return found
}
