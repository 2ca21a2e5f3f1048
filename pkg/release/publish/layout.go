package publish

import (
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/release/plan"
	"github.com/agones-operator/agones-olm/pkg/release/repos"
)

// Layout writes the images to an OCI layout, under the names that they would have in a registry.
func Layout(dir string, names repos.Set, p plan.Plan, catalogImage oci.Artifact) error {
	var images []oci.Tagged
	for _, build := range p.Added {
		images = append(images,
			oci.Tagged{Reference: build.Operator.Tag, Artifact: build.Operator.Artifact},
			oci.Tagged{Reference: build.Bundle.Tag, Artifact: build.Bundle.Artifact},
		)
	}
	images = append(images, oci.Tagged{Reference: names.Latest(), Artifact: catalogImage})
	return oci.WriteLayout(dir, images)
}
