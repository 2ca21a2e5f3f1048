package rules

import (
	"maps"
	"path"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/charttree"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
)

func imagesRelated(r *Release) []finding.Finding {
	running := append(r.Analysis.Images(), bundle.OperatorImage(r.Bundle.CSV))
	return slices.Concat(relatedImageFaults(r, running), unrenderedImages(r, running))
}

func relatedImageFaults(r *Release, running []string) []finding.Finding {
	at := r.csv()

	var found []finding.Finding
	listed := map[string]bool{}
	for _, related := range r.Bundle.CSV.Spec.RelatedImages {
		if listed[related.Image] || related.Name == "" {
			found = append(found, at.Errorf("relatedImages lists %s twice, or without a name", related.Image))
		}
		listed[related.Image] = true

		if !slices.Contains(running, related.Image) {
			found = append(found, at.Errorf("relatedImages lists %s, which nothing runs", related.Image))
		}
	}

	for _, image := range running {
		if !listed[image] {
			found = append(found, at.Errorf("relatedImages lacks %s", image))
		}
	}
	return found
}

// unrenderedImages reports the images in the chart's values that no profile turns on.
func unrenderedImages(r *Release, running []string) []finding.Finding {
	declared := declaredImages(r)
	names := slices.Collect(maps.Values(declared))

	var rendered []string
	for _, image := range running {
		rendered = append(rendered, namesInChart(image, r.Config.Images, names)...)
	}

	at := finding.In(path.Join(r.Archive, "values.yaml"))

	var found []finding.Finding
	for key, name := range declared {
		if slices.Contains(rendered, name) {
			continue
		}

		if m, isLost := namelessMirror(name, r.Config.Images.Mirrors); isLost {
			found = append(found, at.Errorf("the mirror of the image %s is the registry %s, with no repository", key, m.Mirror).
				WithRemedy("Under `images.mirrors` in the config, name one, as in %s/%s.", m.Mirror, name))
		} else {
			found = append(found, at.Errorf("no profile renders the image %s", key))
		}
	}
	return found
}

// declaredImages returns the name of each image in the chart's values, by the path of its value.
// Values often hold the registry apart, so an image's name is the last part of its repository.
func declaredImages(r *Release) map[string]string {
	parent := r.Config.Images.Values
	value, _ := r.Analysis.Defaults.Get(parent)
	children, _ := value.(map[string]any) // a chart may have no such values

	declared := map[string]string{}
	for key := range children {
		value, _ := config.Values(children).Get(key + ".name")
		if name, _ := value.(string); name != "" {
			declared[parent+"."+key] = path.Base(name)
		}
	}
	for _, at := range r.Config.Images.Paths {
		value, _ := r.Analysis.Defaults.Get(at)
		if name := charttree.ImageName(value); name != "" {
			declared[at] = name
		}
	}
	return declared
}
