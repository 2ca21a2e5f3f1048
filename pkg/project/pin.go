package project

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/memo"
	"github.com/agones-operator/agones-olm/pkg/registry"
)

// Pins names operands, the images that a chart runs, by digest. It looks each up only once.
// A nil Pins leaves them as the chart names them.
type Pins struct {
	client  *registry.Client
	digests memo.Once[string, string]
}

// NewPins returns Pins that know nothing yet.
func NewPins(client *registry.Client) *Pins { return &Pins{client: client} }

const unpinnable = `an image that it runs cannot be pinned:
%w
If the image has moved, say where under images in the config. To do without this version, leave it out of chart.versions, and list its minor under catalog.acceptGaps if later versions wait for it`

// Apply returns s changed to run, and to list, each of its operands by digest.
func (p *Pins) Apply(ctx context.Context, s *Source) (*Source, error) {
	if p == nil {
		return s, nil
	}

	operands := s.Analysis.Images()
	digests := make([]string, len(operands))
	errs := make([]error, len(operands))

	var lookups sync.WaitGroup
	for i, operand := range operands {
		lookups.Go(func() { digests[i], errs[i] = p.digest(ctx, operand) })
	}
	lookups.Wait()
	if err := errors.Join(errs...); err != nil {
		return nil, fmt.Errorf(unpinnable, err)
	}

	// The tag is dropped, because CRI-O and the mirroring tools refuse a reference that has a tag and a digest.
	pinned := map[string]string{}
	for i, operand := range operands {
		pinned[operand] = imageref.Pin(operand, digests[i])
	}
	adapted, err := chart.Pin(s.Chart, pinned)
	if err != nil {
		return nil, err
	}
	return withChart(ctx, s, adapted)
}

func (p *Pins) digest(ctx context.Context, operand string) (string, error) {
	return p.digests.Do(operand, func() (string, error) { return p.client.Digest(ctx, operand) })
}
