package kube

import (
	"context"
	"encoding/json"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
)

// Writer changes a cluster.
type Writer struct {
	client dynamic.Interface
}

// Fields is the body of a JSON merge patch, or a part of one. A nil value removes its field.
type Fields map[string]any

// Apply applies the objects server-side, in order.
func (w Writer) Apply(ctx context.Context, objects ...Object) error {
	for _, o := range objects {
		if _, err := serverSideApply(ctx, w.client, o); err != nil {
			return err
		}
	}
	return nil
}

// serverSideApply forces, because the fields may have come from kubectl and an exported file.
func serverSideApply(ctx context.Context, client dynamic.Interface, o Object, dryRun ...string) (json.Marshaler, error) {
	text, err := o.yaml()
	if err != nil {
		return nil, err
	}

	options := metav1.PatchOptions{FieldManager: Manager, Force: new(true), DryRun: dryRun}
	result, err := endpoint(client, o.API, o.Namespace).Patch(ctx, o.Name, types.ApplyPatchType, text, options)
	if err != nil {
		return nil, fmt.Errorf("applying %s: %w", o, err)
	}
	return result, nil
}

// Patch sends a merge patch to an object, or to the named subresource of it.
func (w Writer) Patch(ctx context.Context, ref Ref, change Fields, subresource ...string) error {
	data, err := json.Marshal(change)
	if err != nil {
		return fmt.Errorf("changing %s: %w", ref, err)
	}

	options := metav1.PatchOptions{FieldManager: Manager}
	_, err = endpoint(w.client, ref.API, ref.Namespace).Patch(ctx, ref.Name, types.MergePatchType, data, options, subresource...)
	if err != nil {
		return fmt.Errorf("changing %s: %w", ref, err)
	}
	return nil
}

// Delete does not wait, and takes a missing object for a deleted one.
func (w Writer) Delete(ctx context.Context, ref Ref) error {
	options := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
	err := endpoint(w.client, ref.API, ref.Namespace).Delete(ctx, ref.Name, options)
	if IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting %s: %w", ref, err)
	}
	return nil
}
