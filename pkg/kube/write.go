package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
)

// Writer changes a cluster.
type Writer struct {
	client dynamic.Interface
}

// Fields is the body of a JSON merge patch, or a part of one. A nil value removes its field.
type Fields map[string]any

// kubectlManager is the field manager of "kubectl apply --server-side".
const kubectlManager = "kubectl"

// exportedKinds are those that may differ between two exported files. They are applied under kubectl's name, so that a
// file can follow an install with no conflict.
var exportedKinds = []API{
	CRDs, Deployments, Services, ServiceAccounts, Secrets, Roles, RoleBindings, ClusterRoles, ClusterRoleBindings,
	ServiceMonitors, PrometheusRules, SCCs,
}

func managerOf(o Object) string {
	if slices.Contains(exportedKinds, o.API) {
		return kubectlManager
	}
	return Manager
}

// Apply applies the objects server-side, in order.
func (w Writer) Apply(ctx context.Context, objects ...Object) error {
	for _, o := range objects {
		applied, err := serverSideApply(ctx, w.client, o)
		if err != nil {
			return err
		}

		// An empty object gives up the fields that were once applied under our own name.
		if managerOf(o) != Manager && slices.ContainsFunc(applied.GetManagedFields(), isOurApply) {
			empty := NewObject(o.API, &Header{ObjectMeta: metav1.ObjectMeta{Namespace: o.Namespace, Name: o.Name}})
			if _, err := applyAs(ctx, w.client, Manager, empty); err != nil {
				return err
			}
		}
	}
	return nil
}

func isOurApply(entry metav1.ManagedFieldsEntry) bool {
	return entry.Manager == Manager && entry.Operation == metav1.ManagedFieldsOperationApply
}

func serverSideApply(ctx context.Context, client dynamic.Interface, o Object, dryRun ...string) (*unstructured.Unstructured, error) {
	return applyAs(ctx, client, managerOf(o), o, dryRun...)
}

// applyAs forces, because the fields may have been edited by hand.
func applyAs(ctx context.Context, client dynamic.Interface, manager string, o Object, dryRun ...string) (*unstructured.Unstructured, error) {
	text, err := o.yaml()
	if err != nil {
		return nil, err
	}

	options := metav1.PatchOptions{FieldManager: manager, Force: new(true), DryRun: dryRun}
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
