package mirror

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/stage"
)

// planOperands also serves a destination that has operands already, whose clusters could not run a new version without its own.
func (j Job) planOperands(ctx context.Context, entries catalog.Entries, planned *transfers) error {
	to, err := FindOperands(ctx, j.To.Reader, j.To.Catalog.Entries, entries)
	wanted := j.Operands || to.Copied
	if err != nil || !wanted {
		return err
	}
	from, err := FindOperands(ctx, j.From.Reader, j.From.Catalog.Entries, nil)
	if err != nil {
		return err
	}

	planned.operands, err = stage.Map(ctx, workers, j.From.Operands(entries), func(_ context.Context, operand string) (transfer, error) {
		copied := to.Copy(operand)
		artifact, err := j.openOperand(ctx, from, operand)
		// The operand may be gone upstream, or belong to a build that only the destination has.
		if errors.Is(err, registry.ErrNotFound) {
			if kept, keptErr := registry.Open(ctx, j.To.Client, copied.Reference); keptErr == nil {
				return transfer{Image: copied, artifact: kept}, nil
			}
		}
		return transfer{Image: copied, artifact: artifact}, err
	})
	if j.Destination.Folder == "" {
		planned.underHosts = j.underHosts(slices.Concat(planned.builds...))
	}
	return err
}

func (j Job) openOperand(ctx context.Context, from Operands, operand string) (oci.Artifact, error) {
	if !from.Expected {
		return registry.Open(ctx, j.Upstream, operand)
	}
	artifact, err := registry.Open(ctx, j.From.Client, from.Copy(operand).Reference)
	if err != nil {
		return nil, fmt.Errorf("%w\nThe source is a mirror, so it must have been made with --operands too", err)
	}
	return artifact, nil
}

// underHosts returns a second place for each image that the catalog names in another namespace.
func (j Job) underHosts(builds []transfer) []transfer {
	var copies []transfer
	for _, t := range builds {
		named := imageref.Repository(t.Identities[0])
		if named == imageref.Repository(t.Reference) {
			continue
		}
		repository := withHost(j.Destination.Namespace, named)
		t.Reference, t.Tag = imageref.Pin(repository, imageref.Digest(t.Reference)), repository+":"+t.Version.Tag()
		copies = append(copies, t)
	}
	return copies
}
