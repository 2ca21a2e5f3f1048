package publish

import (
	"context"

	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/registry"
)

// WriteLayout writes the images to an OCI layout, under the names that they would have in a registry.
func WriteLayout(ctx context.Context, dir string, names registry.Repositories, builds []Build, catalogImage oci.Artifact) error {
	var images []oci.Tagged
	for _, build := range builds {
		images = append(images,
			oci.Tagged{Reference: build.Operator.Tag, Artifact: build.Operator.Artifact},
			oci.Tagged{Reference: build.Bundle.Tag, Artifact: build.Bundle.Artifact},
		)
	}
	images = append(images, oci.Tagged{Reference: names.Latest(), Artifact: catalogImage})
	return oci.ReplaceLayout(ctx, dir, images)
}
