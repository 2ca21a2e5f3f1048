package render

import (
	"context"
	"reflect"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/agones-operator/agones-olm/pkg/internal/controller/object"
)

// Refusal is the chart's own verdict on the values, as opposed to a failure to ask it.
type Refusal struct{ error }

// Renderer renders one release, and repeats its last result for as long as that holds.
type Renderer struct {
	ChartDir string
	Cluster  client.Reader
	// Rendering is called for each render that is not saved.
	Rendering func()

	last *result
}

type result struct {
	input   Input
	lookups *lookups
	// renewAt is when the next certificate is due, or zero.
	renewAt time.Time

	output *Output
	err    error
}

// Render gives the chart's output, or a Refusal.
func (r *Renderer) Render(ctx context.Context, in Input, now time.Time) (*Output, error) {
	holds, err := r.lastHolds(ctx, in, now)
	if err != nil {
		return nil, err
	}
	if !holds {
		r.last, err = r.render(ctx, in, now)
		if err != nil {
			return nil, err
		}
	}
	return r.last.output, r.last.err
}

// Outdates reports whether the last render looked an object up, and saw it otherwise than live.
func (r *Renderer) Outdates(live *object.Object) bool {
	return r.last != nil && r.last.lookups.sawOtherThan(live)
}

func (r *Renderer) lastHolds(ctx context.Context, in Input, now time.Time) (bool, error) {
	if r.last == nil || !reflect.DeepEqual(r.last.input, in) {
		return false, nil
	}
	if due := r.last.renewAt; !due.IsZero() && !now.Before(due) {
		return false, nil
	}
	return r.last.lookups.unchanged(ctx)
}

func (r *Renderer) render(ctx context.Context, in Input, now time.Time) (*result, error) {
	r.Rendering()
	seen := newLookups(r.Cluster)
	kept, err := seen.read(ctx, query{kind: object.Secret, key: KeptSecret(in.Release)})
	if err != nil {
		return nil, err
	}
	renewal := planRenewal(kept, now)

	output, err := run(ctx, r.ChartDir, in, renewal.due, seen)
	switch {
	case seen.failure != nil:
		return nil, seen.failure
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return &result{input: in, lookups: seen, err: Refusal{err}}, nil
	}

	output.Expiry = renewal.expiry
	return &result{input: in, lookups: seen, renewAt: renewal.next, output: output}, nil
}
