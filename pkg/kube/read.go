package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
)

// Reader asks a cluster, and changes nothing. Get, Need, List and DryRun take one.
type Reader struct {
	client dynamic.Interface
	raw    rest.Interface
}

// Path reads the JSON at a path of the server. It leaves into alone if there is no such path.
func (r Reader) Path(ctx context.Context, at string, into any) error {
	result := r.raw.Get().AbsPath(at).SetHeader("Accept", "application/json").Do(ctx)
	data, err := result.Raw()
	if apierrors.IsNotFound(err) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("asking the cluster for %s: %w", at, result.Error())
	}
	return json.Unmarshal(data, into)
}

// Serves reports whether the cluster has a kind.
func (r Reader) Serves(ctx context.Context, a API) (bool, error) {
	var served metav1.APIResourceList
	if err := r.Path(ctx, path.Join("/apis", a.Group, a.Version), &served); err != nil {
		return false, err
	}

	return slices.ContainsFunc(served.APIResources, func(resource metav1.APIResource) bool {
		return resource.Name == a.Resource
	}), nil
}

// Exists reports whether the cluster has an object.
func (r Reader) Exists(ctx context.Context, ref Ref) (bool, error) {
	found, err := Get[Header](ctx, r, ref)
	return found != nil, err
}

// Get gives nil if the object, or its whole kind, does not exist.
func Get[T any](ctx context.Context, r Reader, ref Ref) (*T, error) {
	found, err := endpoint(r.client, ref.API, ref.Namespace).Get(ctx, ref.Name, metav1.GetOptions{})
	if err != nil {
		return nil, IgnoreNotFound(err)
	}
	return decode[T](found)
}

// Need is Get for an object that must exist.
func Need[T any](ctx context.Context, r Reader, ref Ref) (*T, error) {
	found, err := Get[T](ctx, r, ref)
	if err == nil && found == nil {
		return nil, fmt.Errorf("there is no %s", ref)
	}
	return found, err
}

// List gives nothing if the kind does not exist.
func List[T any](ctx context.Context, r Reader, q Query) ([]T, error) {
	found, err := endpoint(r.client, q.API, q.Namespace).List(ctx, metav1.ListOptions{LabelSelector: q.Selector})
	if err != nil {
		return nil, IgnoreNotFound(err)
	}

	list, err := decode[struct{ Items []T }](found)
	if err != nil {
		return nil, err
	}
	return list.Items, nil
}

// DryRun has the server judge an object, and returns it as it would be once applied.
func DryRun[T any](ctx context.Context, r Reader, o Object) (*T, error) {
	result, err := serverSideApply(ctx, r.client, o, metav1.DryRunAll)
	if err != nil {
		return nil, err
	}
	return decode[T](result)
}

// IgnoreNotFound gives nil for the error of a missing object or kind.
func IgnoreNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// IgnoreForbidden gives nil for the error of a missing right.
func IgnoreForbidden(err error) error {
	if apierrors.IsForbidden(err) {
		return nil
	}
	return err
}

func decode[T any](found json.Marshaler) (*T, error) {
	data, err := found.MarshalJSON()
	if err != nil {
		return nil, err
	}

	typed := new(T)
	if err := json.Unmarshal(data, typed); err != nil {
		return nil, err
	}
	return typed, nil
}
