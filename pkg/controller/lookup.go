package controller

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/agones-operator/agones-olm/pkg/apply"
	"github.com/agones-operator/agones-olm/pkg/render"
)

// lookups answers a render's queries, and remembers the resource versions in each answer.
type lookups struct {
	cluster  client.Reader
	versions map[render.Query]string
	// failure is the last error from the cluster. Helm's engine keeps only its text.
	failure error
}

func newLookups(cluster client.Reader) *lookups {
	return &lookups{cluster: cluster, versions: map[render.Query]string{}}
}

func kindOf(q render.Query) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(q.APIVersion, q.Kind)
}

func keyOf(q render.Query) client.ObjectKey {
	return client.ObjectKey{Namespace: q.Namespace, Name: q.Name}
}

// Lookup implements render.Lookuper.
func (l *lookups) Lookup(ctx context.Context, q render.Query) (map[string]any, error) {
	content, version, err := l.fetch(ctx, q)
	if err != nil && !meta.IsNoMatchError(err) {
		l.failure = fmt.Errorf("looking up %s %s: %w", q.Kind, keyOf(q), err)
		return nil, l.failure
	}

	// If the object changes within a render, the first version makes that render stale.
	if _, known := l.versions[q]; !known {
		l.versions[q] = version
	}
	return content, nil
}

func (l *lookups) fetch(ctx context.Context, q render.Query) (content map[string]any, version string, err error) {
	if q.Name != "" {
		found, err := apply.Get(ctx, l.cluster, kindOf(q), keyOf(q))
		if found == nil {
			return nil, "", err
		}
		return found.Object, found.GetResourceVersion(), nil
	}

	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(kindOf(q).GroupVersion().WithKind(q.Kind + "List"))
	if err := l.cluster.List(ctx, list, client.InNamespace(q.Namespace)); err != nil {
		return nil, "", err
	}
	var versions []string
	for _, item := range list.Items {
		versions = append(versions, item.GetResourceVersion())
	}
	return list.UnstructuredContent(), strings.Join(versions, ","), nil
}

// unchanged reports whether every query would get the same answer again. It reads only metadata.
func (l *lookups) unchanged(ctx context.Context) (bool, error) {
	for q, seen := range l.versions {
		version, err := l.version(ctx, q)
		if err != nil && !meta.IsNoMatchError(err) {
			return false, fmt.Errorf("looking up %s %s: %w", q.Kind, keyOf(q), err)
		}
		if version != seen {
			return false, nil
		}
	}
	return true, nil
}

func (l *lookups) version(ctx context.Context, q render.Query) (string, error) {
	if q.Name != "" {
		found := apply.Metadata(kindOf(q))
		err := l.cluster.Get(ctx, keyOf(q), found)
		return found.ResourceVersion, client.IgnoreNotFound(err)
	}

	items, err := apply.ListMetadata(ctx, l.cluster, kindOf(q), client.InNamespace(q.Namespace))
	var versions []string
	for _, item := range items {
		versions = append(versions, item.ResourceVersion)
	}
	return strings.Join(versions, ","), err
}

func (l *lookups) sawOtherThan(live *apply.Object) bool {
	seen, asked := l.versions[render.Query{APIVersion: live.GetAPIVersion(), Kind: live.GetKind(), Namespace: live.GetNamespace(), Name: live.GetName()}]
	return asked && seen != live.GetResourceVersion()
}
