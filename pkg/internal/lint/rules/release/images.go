package release

import (
	"path"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/internal/imageref"
	"github.com/agones-operator/agones-olm/pkg/internal/lint/finding"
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
// Values often hold the registry apart from the name, so an image is known by the last part of its repository.
func unrenderedImages(v Version, running []string) []finding.Finding {
	rendered := map[string]bool{}
	for _, image := range running {
		rendered[path.Base(imageref.Repository(image))] = true
	}

	parent := v.Config.Images.Values
	value, _ := v.Analysis.Defaults.Get(parent)
	children, _ := value.(map[string]any) // a chart may have no such values
	at := finding.In(path.Join(v.Archive, "values.yaml"))

	var found []finding.Finding
	for key := range children {
		value, _ := config.Values(children).Get(key + ".name")
		name, _ := value.(string) // a child without a name is no image
		if name != "" && !rendered[path.Base(name)] {
			found = append(found, at.Errorf("no profile renders the image %s.%s", parent, key))
		}
	}
	return found
}
