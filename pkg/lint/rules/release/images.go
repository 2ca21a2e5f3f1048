package release

import (
	"maps"
	"path"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/charttree"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
)

func imagesRelated(v Version) []finding.Finding {
	running := append(v.Analysis.Images(), bundle.OperatorImage(v.Bundle.CSV))
	return slices.Concat(relatedImageFaults(v, running), unrenderedImages(v, running))
}

func relatedImageFaults(v Version, running []string) []finding.Finding {
	at := v.csv()

	var found []finding.Finding
	listed := map[string]bool{}
	for _, related := range v.Bundle.CSV.Spec.RelatedImages {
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
func unrenderedImages(v Version, running []string) []finding.Finding {
	declared := declaredImages(v)
	names := slices.Collect(maps.Values(declared))

	var rendered []string
	for _, image := range running {
		rendered = append(rendered, namesInChart(image, v.Config.Images, names)...)
	}

	at := finding.In(path.Join(v.Archive, "values.yaml"))

	var found []finding.Finding
	for key, name := range declared {
		if slices.Contains(rendered, name) {
			continue
		}

		if m, isLost := namelessMirror(name, v.Config.Images.Mirrors); isLost {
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
func declaredImages(v Version) map[string]string {
	parent := v.Config.Images.Values
	value, _ := v.Analysis.Defaults.Get(parent)
	children, _ := value.(map[string]any) // a chart may have no such values

	declared := map[string]string{}
	for key := range children {
		value, _ := config.Values(children).Get(key + ".name")
		if name, _ := value.(string); name != "" {
			declared[parent+"."+key] = path.Base(name)
		}
	}
	for _, at := range v.Config.Images.Paths {
		value, _ := v.Analysis.Defaults.Get(at)
		if name := charttree.ImageName(value); name != "" {
			declared[at] = name
		}
	}
	return declared
}
