package pipeline

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/agones-operator/agones-olm/pkg/chart"
)

// pinOperands returns the source changed to run, and to list, each of the chart's images by digest.
func (r *run) pinOperands(ctx context.Context, source *Source) (*Source, error) {
	operands := source.Analysis.Images()
	digests, errs := make([]string, len(operands)), make([]error, len(operands))
	var lookups sync.WaitGroup
	for i, operand := range operands {
		lookUp, _ := r.packing.pins.LoadOrStore(operand, sync.OnceValues(func() (string, error) { return r.Registry.Digest(ctx, operand) }))
		lookups.Go(func() { digests[i], errs[i] = lookUp.(func() (string, error))() })
	}
	lookups.Wait()
	if err := errors.Join(errs...); err != nil {
		return nil, fmt.Errorf("an image that it runs cannot be pinned. If it has moved, say so under images in the config:\n%w", err)
	}
	pins := map[string]string{}
	for i, operand := range operands {
		// CRI-O and the mirroring tools refuse a reference that has both a tag and a digest.
		pins[operand] = chart.Repository(operand) + "@" + digests[i]
	}
	pinned, err := chart.Pin(source.Chart, pins)
	if err != nil {
		return nil, err
	}
	return source.withChart(pinned)
}
