package mirror

import (
	"context"
	"maps"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/fbc"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/stage"
)

// Anyone's images have no names of ours, so each is copied as an operand is: under its whole name.

// CopyIn returns an image as a mirror of anyone's catalog has it.
func CopyIn(namespace, image string) catalog.Image { return Operands{namespace: namespace}.Copy(image) }

// ImagesOf returns a package's bundles, and if asked the images that they run, as the catalog names them.
func ImagesOf(p *fbc.Package, withOperands bool) []catalog.Image {
	var images []catalog.Image
	operands := map[string]bool{}
	for _, b := range p.Bundles {
		listed := Upstream(b.Image)
		listed.Kind = catalog.BundleKind
		images = append(images, listed)
		for _, image := range b.Runs() {
			operands[image] = withOperands
		}
	}
	for _, image := range slices.Sorted(maps.Keys(operands)) {
		if operands[image] {
			images = append(images, Upstream(image))
		}
	}
	return images
}

// Wanted is an image to copy, as the catalog names it.
type Wanted struct {
	Image string
	// InSource says that the source is a mirror, and has a copy.
	InSource bool
}

// Copies are images on their way to a mirror of anyone's catalog.
type Copies struct {
	Result
	job       Job
	transfers []transfer
}

// PlanCopies opens the images, and finds those that the destination lacks.
func (j Job) PlanCopies(ctx context.Context, wanted []Wanted) (Copies, error) {
	all, err := stage.Map(ctx, workers, wanted, func(_ context.Context, w Wanted) (transfer, error) {
		store, source := j.Upstream, w.Image
		if w.InSource {
			store, source = j.From.Client, CopyIn(j.Source.Namespace, w.Image).Reference
		}
		artifact, err := registry.Open(ctx, store, source)
		return transfer{Image: CopyIn(j.Destination.Namespace, w.Image), artifact: artifact}, err
	})
	if err != nil {
		return Copies{}, err
	}

	c := Copies{job: j, transfers: all}
	for _, t := range all {
		c.Operands = append(c.Operands, t.Image)
	}
	c.UnderHosts = c.Operands
	return c, j.findLacking(ctx, all, &c.Result)
}

// Send copies the images. A store passes over what it has.
func (c Copies) Send(ctx context.Context) error {
	return c.job.sendGroups(ctx, slices.Collect(slices.Chunk(c.transfers, 1)), nil)
}
