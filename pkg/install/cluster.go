package install

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
)

// Cluster is a connection to an API server.
type Cluster struct {
	client dynamic.Interface
	raw    rest.Interface
	// timeout bounds each phase, not the whole, since an upgrade may have any number of hops.
	timeout time.Duration
	say     func(string)
}

// Connect sends no request yet. say hears why a phase is taking long.
func Connect(config *rest.Config, timeout time.Duration, say func(string)) (*Cluster, error) {
	raw, err := rest.UnversionedRESTClientFor(dynamic.ConfigFor(config))
	if err != nil {
		return nil, err
	}
	return &Cluster{dynamic.New(raw), raw, timeout, say}, nil
}

func (c *Cluster) in(a api, namespace string) dynamic.ResourceInterface {
	return c.client.Resource(a.GroupVersionResource).Namespace(namespace)
}

// read gets a path's JSON. It leaves into alone if there is no such path.
func (c *Cluster) read(ctx context.Context, at string, into any) error {
	result := c.raw.Get().AbsPath(at).SetHeader("Accept", "application/json").Do(ctx)
	data, err := result.Raw()
	if apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return fmt.Errorf("asking the cluster for %s: %w", at, result.Error())
	}
	return json.Unmarshal(data, into)
}

func (c *Cluster) serves(ctx context.Context, a api) (bool, error) {
	var served metav1.APIResourceList
	err := c.read(ctx, path.Join("/apis", a.Group, a.Version), &served)
	return slices.ContainsFunc(served.APIResources, func(r metav1.APIResource) bool { return r.Name == a.Resource }), err
}

func decode[T any](found json.Marshaler, err error) (*T, error) {
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	data, err := found.MarshalJSON()
	if err != nil {
		return nil, err
	}
	typed := new(T)
	return typed, json.Unmarshal(data, typed)
}

// get gives nil if the object, or its whole kind, does not exist.
func get[T any](ctx context.Context, c *Cluster, a api, namespace, name string) (*T, error) {
	return decode[T](c.in(a, namespace).Get(ctx, name, metav1.GetOptions{}))
}

// need is get for an object that must exist.
func need[T any](ctx context.Context, c *Cluster, a api, namespace, name string) (*T, error) {
	found, err := get[T](ctx, c, a, namespace, name)
	if err == nil && found == nil {
		return nil, fmt.Errorf("there is no %s", object{api: a, namespace: namespace, name: name})
	}
	return found, err
}

// list gives nothing if the kind does not exist.
func list[T any](ctx context.Context, c *Cluster, a api, namespace, selector string) ([]T, error) {
	found, err := decode[struct{ Items []T }](c.in(a, namespace).List(ctx, metav1.ListOptions{LabelSelector: selector}))
	if found == nil {
		return nil, err
	}
	return found.Items, err
}

func (c *Cluster) apply(ctx context.Context, objects ...object) error {
	for _, o := range objects {
		if _, err := c.send(ctx, o); err != nil {
			return err
		}
	}
	return nil
}

// send applies server-side. It forces, because the fields may have come from kubectl and an exported file.
func (c *Cluster) send(ctx context.Context, o object, dryRun ...string) (json.Marshaler, error) {
	text, err := o.yaml()
	if err != nil {
		return nil, err
	}
	options := metav1.PatchOptions{FieldManager: manager, Force: new(true), DryRun: dryRun}
	result, err := c.in(o.api, o.namespace).Patch(ctx, o.name, types.ApplyPatchType, text, options)
	if err != nil {
		return nil, fmt.Errorf("applying %s: %w", o, err)
	}
	return result, nil
}

// patch sends a merge patch, to the object itself if subresource is empty.
func (c *Cluster) patch(ctx context.Context, a api, namespace, name, subresource string, change any) error {
	data, err := json.Marshal(change)
	if err == nil {
		_, err = c.in(a, namespace).Patch(ctx, name, types.MergePatchType, data, metav1.PatchOptions{FieldManager: manager}, subresource)
	}
	if err != nil {
		return fmt.Errorf("changing %s: %w", object{api: a, namespace: namespace, name: name}, err)
	}
	return nil
}

// delete does not wait, and takes a missing object for a deleted one.
func (c *Cluster) delete(ctx context.Context, a api, namespace, name string) error {
	err := c.in(a, namespace).Delete(ctx, name, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)})
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("deleting %s: %w", object{api: a, namespace: namespace, name: name}, err)
	}
	return nil
}
