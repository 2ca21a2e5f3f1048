package takeover

import (
	"cmp"
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/render"
)

// renderer renders a release many times. Its renders have fake keys and an empty cluster, which is much quicker.
type renderer struct {
	chart   *render.Chart
	input   render.Input
	cluster render.Lookuper
	answers map[render.Query]map[string]any
}

func newRenderer(chart *render.Chart, release types.NamespacedName, s Source) *renderer {
	r := &renderer{chart: chart, cluster: s.Cluster, answers: map[render.Query]map[string]any{}}
	r.input = render.Input{Release: release, Capabilities: s.Capabilities, Now: time.Now(), Cluster: emptyCluster{}, Generator: &fakeKeys{}, Cache: &render.Cache{}}
	return r
}

type emptyCluster struct{}

func (emptyCluster) Lookup(context.Context, render.Query) (map[string]any, error) { return nil, nil }

type fakeKeys struct {
	render.Random
	made int
}

func (f *fakeKeys) KeyPair(string, []any) (render.KeyPair, error) {
	f.made++
	return render.FakeKeyPair(f.made), nil
}

// lookUp asks the real cluster each question once.
func (r *renderer) lookUp(ctx context.Context, q render.Query) (map[string]any, error) {
	if answer, isKnown := r.answers[q]; isKnown {
		return answer, nil
	}
	answer, err := r.cluster.Lookup(ctx, q)
	if err == nil {
		r.answers[q] = answer
	}
	return answer, err
}

// render leaves out the hooks and the operator's own Secret, which a cluster need not have.
func (r *renderer) render(ctx context.Context, spec config.Values) ([]render.Object, error) {
	in := r.input
	in.Values = r.chart.ValuesOf(spec)
	result, err := r.chart.Render(ctx, in)
	if err != nil {
		return nil, err
	}
	if r.input.State == nil {
		r.input.State = result.State
	}
	return slices.DeleteFunc(result.Objects, func(o render.Object) bool { return o.Hook() != "" || o.Template == "" }), nil
}

func (r *renderer) queryFor(o render.Object) render.Query {
	return render.Query{APIVersion: o.GetAPIVersion(), Kind: o.GetKind(), Namespace: cmp.Or(o.GetNamespace(), r.input.Release.Namespace), Name: o.GetName()}
}
