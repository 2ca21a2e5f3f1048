package apply

import (
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/agones-operator/agones-olm/pkg/render"
)

// overlapAnnotation is on an object whose bundles hold an old CA. It lists the pods that served the object then, so
// the overlap outlives the controller, and also covers pods that take up a new certificate without rolling.
const overlapAnnotation = "agones-olm/old-ca-for-pods"

var podKind = corev1.SchemeGroupVersion.WithKind("Pod")

// HasOldCA reports whether live trusts an old CA beside the new.
func HasOldCA(live *Object) bool {
	_, found := live.GetAnnotations()[overlapAnnotation]
	return found
}

func graceOf(o *Object) string { return o.GetAnnotations()[render.GraceAnnotation] }

// WidenTrust begins an overlap, and reports whether it has. It adds to the bundles of live the certificates that desired brings.
func WidenTrust(ctx context.Context, cluster client.Client, live, desired *Object) (bool, error) {
	if graceOf(desired) == render.NoGrace {
		return false, nil
	}
	widened := live.DeepCopy()
	held := bundlesOf(widened)

	var changed []bundle
	for name, b := range renderedBundles(desired) {
		added := held[name].lacks(b)
		if len(added) > 0 && len(held[name].certificates()) > 0 {
			held[name].add(added)
			changed = append(changed, held[name])
		}
	}
	// When a grace ends, the servers show the old certificate until they have rolled.
	endsGrace := !slices.Contains([]string{"", render.NoGrace, graceOf(desired)}, graceOf(live)) && !HasOldCA(live)
	if len(changed) == 0 && !endsGrace {
		return false, nil
	}

	var pods []string
	for _, b := range changed {
		serving, err := podsBehind(ctx, cluster, b)
		if err != nil {
			return false, err
		}
		pods = append(pods, serving...)
	}
	slices.Sort(pods)
	Annotate(widened, overlapAnnotation, strings.Join(slices.Compact(pods), ","))
	return true, cluster.Update(ctx, widened)
}

// podsBehind names the pods of the Service that a caBundle is for.
func podsBehind(ctx context.Context, cluster client.Reader, b bundle) ([]string, error) {
	target, named, _ := unstructured.NestedMap(b.parent, "service")
	if !named {
		return nil, nil
	}
	namespace, _ := target["namespace"].(string)
	name, _ := target["name"].(string)

	var service corev1.Service
	err := cluster.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &service)
	if err != nil || len(service.Spec.Selector) == 0 {
		return nil, client.IgnoreNotFound(err)
	}

	pods, err := listPods(ctx, cluster, namespace, service.Spec.Selector)
	var names []string
	for _, pod := range pods {
		names = append(names, pod.Name)
	}
	return names, err
}

func listPods(ctx context.Context, cluster client.Reader, namespace string, labels client.MatchingLabels) ([]metav1.PartialObjectMetadata, error) {
	// A pod that has ended, such as an evicted one, serves nothing, and may stay for weeks.
	running := client.MatchingFields{"status.phase": string(corev1.PodRunning)}
	pods, err := ListMetadata(ctx, cluster, podKind, client.InNamespace(namespace), labels, running)
	if err != nil {
		return nil, fmt.Errorf("listing the pods in %s: %w", namespace, err)
	}
	return pods, nil
}

// Pods are the running pods of a release's workloads.
type Pods []metav1.PartialObjectMetadata

// IsWorkload reports whether o keeps pods running.
func IsWorkload(o *Object) bool { return o.GroupVersionKind().Group == appsv1.GroupName }

// ListPods finds the pods of the workloads among objects.
func ListPods(ctx context.Context, cluster client.Reader, objects []*Object) (Pods, error) {
	var all Pods
	for _, o := range objects {
		labels, _, _ := unstructured.NestedStringMap(o.Object, "spec", "template", "metadata", "labels")
		if !IsWorkload(o) || len(labels) == 0 {
			continue
		}
		// The old pods' other labels may name the old version.
		if selector, found, _ := unstructured.NestedStringMap(o.Object, "spec", "selector", "matchLabels"); found {
			labels = selector
		}

		pods, err := listPods(ctx, cluster, o.GetNamespace(), labels)
		if err != nil {
			return nil, err
		}
		all = append(all, pods...)
	}
	return all, nil
}

// Leaving reports whether a pod is in its grace period, in which it may still answer.
func (p Pods) Leaving() bool {
	return slices.ContainsFunc(p, func(pod metav1.PartialObjectMetadata) bool { return pod.DeletionTimestamp != nil })
}

// HoldOverlap reports whether a pod is left from before the overlap of live began.
func (p Pods) HoldOverlap(live *Object) bool {
	old := strings.Split(live.GetAnnotations()[overlapAnnotation], ",")
	return slices.ContainsFunc(p, func(pod metav1.PartialObjectMetadata) bool { return slices.Contains(old, pod.Name) })
}
