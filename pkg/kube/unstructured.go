package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
)

// These work on objects of any kind, which the table of APIs need not have.

// RefOf names an object of the kind.
func (a API) RefOf(o metav1.Object) Ref { return a.Named(o.GetNamespace(), o.GetName()) }

func pathOf(group schema.GroupVersion) string {
	if group.Group == "" {
		return path.Join("/api", group.Version)
	}
	return path.Join("/apis", group.Group, group.Version)
}

// Discover asks where the server keeps a kind. It gives nil if the kind is not served.
func (r Reader) Discover(ctx context.Context, kind schema.GroupVersionKind) (*metav1.APIResource, error) {
	var served metav1.APIResourceList
	if err := r.Path(ctx, pathOf(kind.GroupVersion()), &served); err != nil {
		return nil, err
	}
	for _, resource := range served.APIResources {
		if isSubresource := path.Dir(resource.Name) != "."; resource.Kind == kind.Kind && !isSubresource {
			return &resource, nil
		}
	}
	return nil, nil
}

// Headers is List for the metadata alone, which is all that the server then sends. It looks in every namespace.
func (r Reader) Headers(ctx context.Context, a API, selector string) ([]Header, error) {
	data, err := r.raw.Get().AbsPath(pathOf(a.GroupVersion()), a.Resource).Param("labelSelector", selector).
		SetHeader("Accept", "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1, application/json").DoRaw(ctx)
	if err != nil {
		return nil, IgnoreNotFound(err)
	}
	var list struct{ Items []Header }
	err = json.Unmarshal(data, &list)
	return list.Items, err
}

// Follow hands over each object of a kind, and again whenever it changes, until ctx ends.
func (r Reader) Follow(ctx context.Context, a API, changed func(*unstructured.Unstructured)) {
	for ctx.Err() == nil {
		watcher, err := endpoint(r.client, a, "").Watch(ctx, metav1.ListOptions{})
		if err != nil {
			time.Sleep(firstPause)
			continue
		}
		for event := range watcher.ResultChan() {
			if event.Type == watch.Added || event.Type == watch.Modified {
				changed(event.Object.(*unstructured.Unstructured))
			}
		}
	}
}

// Create returns the server's answer. With metav1.DryRunAll, it stores nothing.
func (w Writer) Create(ctx context.Context, a API, o *unstructured.Unstructured, dryRun ...string) (*unstructured.Unstructured, error) {
	created, err := endpoint(w.client, a, o.GetNamespace()).Create(ctx, o, metav1.CreateOptions{FieldManager: Manager, DryRun: dryRun})
	if err != nil {
		return nil, fmt.Errorf("creating %s: %w", a.RefOf(o), err)
	}
	return created, nil
}

// Replace writes an object, or the named subresource of it, whole. It must have the live one's resource version.
func (w Writer) Replace(ctx context.Context, a API, o *unstructured.Unstructured, subresource ...string) error {
	_, err := endpoint(w.client, a, o.GetNamespace()).Update(ctx, o, metav1.UpdateOptions{FieldManager: Manager}, subresource...)
	if err != nil {
		return fmt.Errorf("replacing %s: %w", a.RefOf(o), err)
	}
	return nil
}
