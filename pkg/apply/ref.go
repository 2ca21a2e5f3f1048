package apply

import (
	"context"
	"path"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Object is any Kubernetes object. A chart may render every kind, so no Go type fits.
type Object = unstructured.Unstructured

// Ref names an object. It has no API version, because an object outlives the version that it was made in.
type Ref struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// RefOf names o.
func RefOf(o client.Object) Ref {
	kind := o.GetObjectKind().GroupVersionKind()
	return Ref{Group: kind.Group, Kind: kind.Kind, Namespace: o.GetNamespace(), Name: o.GetName()}
}

// RefsOf names each of objects.
func RefsOf(objects []*Object) []Ref {
	var refs []Ref
	for _, o := range objects {
		refs = append(refs, RefOf(o))
	}
	return refs
}

// GroupKind is the object's type.
func (r Ref) GroupKind() schema.GroupKind { return schema.GroupKind{Group: r.Group, Kind: r.Kind} }

func (r Ref) String() string { return r.Kind + " " + path.Join(r.Namespace, r.Name) }

// Find reads an object in the version that the server prefers. It gives nil if the object or its kind is absent.
func Find(ctx context.Context, c client.Client, ref Ref) (*Object, error) {
	mapping, err := c.RESTMapper().RESTMapping(ref.GroupKind())
	if meta.IsNoMatchError(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return Get(ctx, c, mapping.GroupVersionKind, client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name})
}

// Live reads what the cluster has in the place of o, or gives nil.
func Live(ctx context.Context, c client.Reader, o *Object) (*Object, error) {
	return Get(ctx, c, o.GroupVersionKind(), client.ObjectKeyFromObject(o))
}

// Get reads an object, or gives nil if it is absent.
func Get(ctx context.Context, c client.Reader, kind schema.GroupVersionKind, key client.ObjectKey) (*Object, error) {
	found := &Object{}
	found.SetGroupVersionKind(kind)

	err := c.Get(ctx, key, found)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return found, nil
}

// Metadata is an empty object with which to read or watch only the metadata of a kind.
func Metadata(kind schema.GroupVersionKind) *metav1.PartialObjectMetadata {
	partial := &metav1.PartialObjectMetadata{}
	partial.SetGroupVersionKind(kind)
	return partial
}

// ListMetadata lists only the metadata of a kind's objects.
func ListMetadata(ctx context.Context, c client.Reader, kind schema.GroupVersionKind, options ...client.ListOption) ([]metav1.PartialObjectMetadata, error) {
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	err := c.List(ctx, list, options...)
	return list.Items, err
}

// Annotate sets one annotation.
func Annotate(o *Object, key, value string) {
	annotations := o.GetAnnotations()
	if annotations == nil {
		annotations = map[string]string{}
	}
	annotations[key] = value
	o.SetAnnotations(annotations)
}
