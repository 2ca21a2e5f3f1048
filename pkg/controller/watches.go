package controller

import (
	"context"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/agones-operator/agones-olm/pkg/apply"
)

// CacheOptions limits the cache to the metadata of the watched resources, and of the objects that their releases have made.
func CacheOptions(settings Settings) cache.Options {
	resources := cache.ByObject{Label: labels.Everything()}
	if len(settings.Namespaces) > 0 {
		resources.Namespaces = map[string]cache.Config{}
	}
	for _, namespace := range settings.Namespaces {
		resources.Namespaces[namespace] = cache.Config{LabelSelector: labels.Everything()}
	}

	return cache.Options{
		ByObject:                    map[client.Object]cache.ByObject{apply.Metadata(settings.kind()): resources},
		DefaultLabelSelector:        labels.SelectorFromSet(labels.Set{apply.ChartLabel: settings.Chart.Name()}),
		DefaultTransform:            cache.TransformStripManagedFields(),
		ReaderFailOnMissingInformer: true,
	}
}

// watches has a change to any object of a release reconcile its resource. The kinds are learnt from the renders.
type watches struct {
	cache      cache.Cache
	controller controller.Controller
	resource   schema.GroupVersionKind
	// kinds is a set.
	kinds sync.Map
}

func (w *watches) ensure(ctx context.Context, objects []*apply.Object) {
	for _, o := range objects {
		if err := w.watch(o.GroupVersionKind()); err != nil {
			log.FromContext(ctx).Error(err, "Cannot watch a kind, so its drift waits for the next period", "kind", o.GetKind())
		}
	}
}

func (w *watches) watch(kind schema.GroupVersionKind) error {
	if _, watched := w.kinds.LoadOrStore(kind, nil); watched {
		return nil
	}
	return w.controller.Watch(source.Kind(w.cache, apply.Metadata(kind), handler.TypedEnqueueRequestsFromMapFunc(w.resourceOf)))
}

// resourceOf gives nothing for a resource that is not in the cache: another operator's, in a namespace of its own.
func (w *watches) resourceOf(ctx context.Context, changed *metav1.PartialObjectMetadata) []reconcile.Request {
	release, found := apply.ReleaseOf(changed)
	if !found {
		release, found = storedRelease(changed)
	}
	if !found || w.cache.Get(ctx, release, apply.Metadata(w.resource)) != nil {
		return nil
	}
	return []reconcile.Request{{NamespacedName: release}}
}

// resourceVersion gives nothing for an object that the cache does not have, or not yet.
func (w *watches) resourceVersion(ctx context.Context, o *apply.Object) string {
	cached := apply.Metadata(o.GroupVersionKind())
	if err := w.cache.Get(ctx, client.ObjectKeyFromObject(o), cached); err != nil {
		return ""
	}
	return cached.ResourceVersion
}
