package controller

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/agones-operator/agones-olm/pkg/patch"
	"github.com/agones-operator/agones-olm/pkg/render"
)

// controls are the fields of spec.operator that are no values. The chart never sees them.
type controls struct {
	Suspend    bool              `json:"suspend"`
	ValuesFrom []valuesReference `json:"valuesFrom"`
	Patches    []patch.Patch     `json:"patches"`
}

// request is what a resource asks for.
type request struct {
	controls
	// values have those of valuesFrom, which mask hides.
	values map[string]any
	mask   mask
	// id changes with the values, the patches and the chart's version.
	id string
	// failure is why the values cannot be had.
	failure error
}

func (e environment) readRequest(ctx context.Context, res *resource) request {
	spec, _, _ := unstructured.NestedMap(res.Object.Object, "spec")
	own, _ := spec["operator"].(map[string]any)

	var r request
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(own, &r.controls); err != nil {
		r.failure = refusal{fmt.Errorf("spec.operator: %w", err)}
	}
	for _, field := range []string{"suspend", "valuesFrom", "patches"} {
		delete(own, field)
	}

	r.values = spec
	if r.failure == nil {
		r.values, r.mask, r.failure = withReferenced(ctx, e.cluster, res.GetNamespace(), spec, r.ValuesFrom)
	}
	r.values = e.Chart.ValuesOf(r.values)

	text, _ := json.Marshal([]any{e.Chart.Version(), r.values, r.Patches}) // all were read from JSON
	r.id = fmt.Sprintf("%.8x", sha256.Sum256(text))
	return r
}

// patched returns objects as the patches leave them. The Secret of generated values is nobody's to patch.
func patched(objects []render.Object, patches []patch.Patch, namespace string) ([]render.Object, error) {
	contents := make([]*unstructured.Unstructured, len(objects))
	for n, o := range objects {
		if o.Template != "" {
			contents[n] = o.Unstructured
		}
	}
	for n, p := range patches {
		var err error
		contents, err = p.Apply(contents, namespace)
		if err != nil {
			return nil, fmt.Errorf("spec.operator.patches[%d]: %w", n, err)
		}
	}

	objects = slices.Clone(objects)
	for n, o := range objects {
		if o.Template != "" && contents[n] != o.Unstructured {
			objects[n] = render.Object{Unstructured: contents[n], Template: o.Template}
		}
	}
	return slices.DeleteFunc(objects, func(o render.Object) bool { return o.Unstructured == nil }), nil
}
