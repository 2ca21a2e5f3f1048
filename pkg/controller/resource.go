package controller

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/agones-operator/agones-olm/pkg/apply"
)

const finalizer = "helm.sdk.operatorframework.io/uninstall-release"

// The annotations with which users steer one resource.
const (
	periodAnnotation        = "helm.sdk.operatorframework.io/reconcile-period"
	uninstallWaitAnnotation = "helm.sdk.operatorframework.io/uninstall-wait"
	hookTimeoutAnnotation   = "agones-olm/hook-timeout"
	skipHooksAnnotation     = "agones-olm/skip-hooks"
)

// resource is an object of the watched kind, such as Agones, for the length of one reconcile.
type resource struct {
	*apply.Object
	cluster client.Client
	asked   request
	// isHeld says that the release does not follow the spec, which is refused or set aside.
	isHeld bool
	// status is changed freely. save writes it, if it differs from saved.
	status, saved status
}

type status struct {
	ObservedGeneration int64              `json:"observedGeneration,omitempty"`
	Version            string             `json:"version,omitempty"`
	Conditions         []metav1.Condition `json:"conditions"`
	DeployedRelease    *deployedRelease   `json:"deployedRelease,omitempty"`
	// Inventory names every object that the release may have made, so that none is lost with Helm's history.
	Inventory []apply.Ref `json:"inventory,omitempty"`
	// Drift has the changes by others that have not been undone.
	Drift []string `json:"drift,omitempty"`
	// Grants is a List of the objects that OpenShift lacks, as JSON.
	Grants string `json:"grants,omitempty"`
}

type deployedRelease struct {
	Name string `json:"name"`
}

func (s status) clone() status {
	s.Conditions = slices.Clone(s.Conditions)
	s.Inventory = slices.Clone(s.Inventory)
	return s
}

// readResource gives nil for a resource that is gone.
func readResource(ctx context.Context, cluster client.Client, kind schema.GroupVersionKind, key types.NamespacedName) (*resource, error) {
	found, err := apply.Get(ctx, cluster, kind, key)
	if found == nil {
		return nil, err
	}
	return newResource(found, cluster)
}

func newResource(found *apply.Object, cluster client.Client) (*resource, error) {
	res := &resource{Object: found, cluster: cluster}
	fields, _ := found.Object["status"].(map[string]any)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &res.status); err != nil {
		return nil, fmt.Errorf("reading the status: %w", err)
	}
	res.saved = res.status.clone()
	return res, nil
}

func (r *resource) key() types.NamespacedName { return client.ObjectKeyFromObject(r.Object) }

func (r *resource) isDeleted() bool { return r.GetDeletionTimestamp() != nil }

// isReleased reports whether the resource is being deleted, and does not wait for the controller.
func (r *resource) isReleased() bool { return r.isDeleted() && !r.hasFinalizer() }

func (r *resource) hasFinalizer() bool { return controllerutil.ContainsFinalizer(r.Object, finalizer) }

// duration reads an annotation. A mistake in it must not stop the correction of drift, so it counts as unset.
func (r *resource) duration(annotation string, unset time.Duration) time.Duration {
	if given, err := time.ParseDuration(r.GetAnnotations()[annotation]); err == nil && given > 0 {
		return given
	}
	return unset
}

func (r *resource) isSet(annotation string) bool {
	set, _ := strconv.ParseBool(r.GetAnnotations()[annotation])
	return set
}

// annotate removes the annotation if its value is empty.
func (r *resource) annotate(ctx context.Context, annotation, value string) error {
	apply.Annotate(r.Object, annotation, value)
	if value == "" {
		unstructured.RemoveNestedField(r.Object.Object, "metadata", "annotations", annotation)
	}
	return r.cluster.Update(ctx, r.Object)
}

// claim makes sure that objects are removed with the resource. It comes before any write to them.
func (r *resource) claim(ctx context.Context, refs []apply.Ref) error {
	if controllerutil.AddFinalizer(r.Object, finalizer) {
		if err := r.cluster.Update(ctx, r.Object); err != nil {
			return fmt.Errorf("adding the finalizer: %w", err)
		}
	}
	r.status.Inventory = union(r.status.Inventory, refs)
	return r.save(ctx)
}

func (r *resource) removeFinalizer(ctx context.Context) error {
	controllerutil.RemoveFinalizer(r.Object, finalizer)
	return client.IgnoreNotFound(r.cluster.Update(ctx, r.Object))
}

func (r *resource) save(ctx context.Context) error {
	if reflect.DeepEqual(r.status, r.saved) {
		return nil
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&r.status)
	if err != nil {
		return err
	}

	r.Object.Object["status"] = fields
	if err := r.cluster.Status().Update(ctx, r.Object); err != nil {
		return fmt.Errorf("writing the status: %w", err)
	}
	r.saved = r.status.clone()
	return nil
}

// union joins lists without repeats, in the order of first appearance.
func union(lists ...[]apply.Ref) []apply.Ref { return without(slices.Concat(lists...), nil) }

// without returns each of refs once, unless it is among dropped.
func without(refs, dropped []apply.Ref) []apply.Ref {
	seen := map[apply.Ref]bool{}
	for _, ref := range dropped {
		seen[ref] = true
	}

	var left []apply.Ref
	for _, ref := range refs {
		if !seen[ref] {
			seen[ref] = true
			left = append(left, ref)
		}
	}
	return left
}
