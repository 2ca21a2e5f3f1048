package publish

import (
	"github.com/agones-operator/agones-olm/pkg/image"
	"github.com/agones-operator/agones-olm/pkg/internal/release/plan"
	"github.com/agones-operator/agones-olm/pkg/internal/release/repos"
)

// Layout writes the images to an OCI layout, under the names that they would have in a registry.
func Layout(dir string, names repos.Set, p plan.Plan, catalogImage image.Artifact) error {
	var images []image.Tagged
	for _, build := range p.Added {
		images = append(images,
			image.Tagged{Reference: build.Operator.Tag, Artifact: build.Operator.Artifact},
			image.Tagged{Reference: build.Bundle.Tag, Artifact: build.Bundle.Artifact},
		)
	}
	images = append(images, image.Tagged{Reference: names.Latest(), Artifact: catalogImage})
	return image.WriteLayout(dir, images)
}
