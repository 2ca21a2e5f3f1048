package rules

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

// CheckedBundle is the little of a bundle that its catalog entry repeats. It lets the bundle itself be dropped from memory.
type CheckedBundle struct {
	csv           csvSummary
	name, pkg     string
	channels      []string
	origin        finding.Place
	relatedImages []v1alpha1.RelatedImage
	// served are the APIs that an entry may list: the owned ones, and the other versions of their CRDs.
	served []property.GVK
	// end is nil in a run that checks no catalog's edges.
	end *edgeEnd
}

// csvSummary is the part that a CSV gives by itself.
type csvSummary struct {
	graph.Entry
	minKubeVersion string
	installModes   []v1alpha1.InstallMode
	// owned are the APIs that an entry must list.
	owned []property.GVK
}

// Checked takes a bundle that has a CSV. forEdges has it keep what the edges of a catalog need, too.
func Checked(b *load.Bundle, forEdges bool) *CheckedBundle {
	s := &CheckedBundle{
		csv:           summarizeCSV(b.CSV),
		name:          b.Name,
		pkg:           b.Annotations[load.PackageKey],
		channels:      b.Channels(),
		origin:        b.Origin(),
		relatedImages: b.CSV.Spec.RelatedImages,
	}

	if forEdges {
		s.end = edgeEndOf(b)
	}

	s.served = slices.Clone(s.csv.owned)
	for _, c := range b.CRDs {
		for _, version := range c.Spec.Versions {
			s.served = append(s.served, property.GVK{Group: c.Spec.Group, Kind: c.Spec.Names.Kind, Version: version.Name})
		}
	}
	for _, p := range b.Properties {
		if p.Type != property.TypeGVK {
			continue
		}
		var api property.GVK
		if err := json.Unmarshal(p.Value, &api); err == nil {
			s.served = append(s.served, api)
		}
	}
	return s
}

func summarizeCSV(csv *v1alpha1.ClusterServiceVersion) csvSummary {
	s := csvSummary{Entry: graph.EntryOf(csv), minKubeVersion: csv.Spec.MinKubeVersion, installModes: csv.Spec.InstallModes}
	for _, owned := range csv.Spec.CustomResourceDefinitions.Owned {
		_, group, _ := strings.Cut(owned.Name, ".")
		s.owned = append(s.owned, property.GVK{Group: group, Kind: owned.Kind, Version: owned.Version})
	}
	for _, owned := range csv.Spec.APIServiceDefinitions.Owned {
		s.owned = append(s.owned, property.GVK{Group: owned.Group, Kind: owned.Kind, Version: owned.Version})
	}
	return s
}
