package render

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/agones-operator/agones-olm/pkg/internal/controller/object"
)

// query is one call of the template function "lookup". Without a name, it asks for a list.
type query struct {
	kind schema.GroupVersionKind
	key  client.ObjectKey
}

// lookups answers a render's queries, and remembers the resource versions in each answer.
type lookups struct {
	cluster  client.Reader
	versions map[query]string
	// failure is the last error from the cluster. Helm's engine keeps only its text.
	failure error
}

func newLookups(cluster client.Reader) *lookups {
	return &lookups{cluster: cluster, versions: map[query]string{}}
}

func (l *lookups) function(ctx context.Context) func(apiVersion, kind, namespace, name string) (map[string]any, error) {
	return func(apiVersion, kind, namespace, name string) (map[string]any, error) {
		return l.read(ctx, query{schema.FromAPIVersionAndKind(apiVersion, kind), client.ObjectKey{Namespace: namespace, Name: name}})
	}
}

// read gives an empty map for what does not exist.
func (l *lookups) read(ctx context.Context, q query) (map[string]any, error) {
	content, version, err := l.fetch(ctx, q)
	if err != nil && !meta.IsNoMatchError(err) {
		l.failure = fmt.Errorf("looking up %s %s: %w", q.kind.Kind, q.key, err)
		return nil, l.failure
	}

	// If the object changes within a render, the first version makes that render stale.
	if _, known := l.versions[q]; !known {
		l.versions[q] = version
	}
	if content == nil {
		return map[string]any{}, nil
	}
	return content, nil
}

func (l *lookups) fetch(ctx context.Context, q query) (content map[string]any, version string, err error) {
	if q.key.Name != "" {
		found, err := object.Get(ctx, l.cluster, q.kind, q.key)
		if found == nil {
			return nil, "", err
		}
		return found.Object, found.GetResourceVersion(), nil
	}

	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(q.kind.GroupVersion().WithKind(q.kind.Kind + "List"))
	if err := l.cluster.List(ctx, list, client.InNamespace(q.key.Namespace)); err != nil {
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
			return false, fmt.Errorf("looking up %s %s: %w", q.kind.Kind, q.key, err)
		}
		if version != seen {
			return false, nil
		}
	}
	return true, nil
}

func (l *lookups) version(ctx context.Context, q query) (string, error) {
	if q.key.Name != "" {
		found := object.Metadata(q.kind)
		err := l.cluster.Get(ctx, q.key, found)
		return found.ResourceVersion, client.IgnoreNotFound(err)
	}

	items, err := object.ListMetadata(ctx, l.cluster, q.kind, client.InNamespace(q.key.Namespace))
	var versions []string
	for _, item := range items {
		versions = append(versions, item.ResourceVersion)
	}
	return strings.Join(versions, ","), err
}

func (l *lookups) sawOtherThan(live *object.Object) bool {
	seen, asked := l.versions[query{live.GroupVersionKind(), client.ObjectKeyFromObject(live)}]
	return asked && seen != live.GetResourceVersion()
}
