package apply

import (
	"context"
	"fmt"
	"slices"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// leaveReplicasToAutoscaler gives next the replicas of live, if they differ and a HorizontalPodAutoscaler sets them.
// The autoscalers are not the release's, so they are read when it matters, and not cached.
func leaveReplicasToAutoscaler(ctx context.Context, cluster client.Reader, live, next *Object) (left bool, err error) {
	current, scalable, _ := unstructured.NestedInt64(live.Object, "spec", "replicas")
	wanted, named, _ := unstructured.NestedInt64(next.Object, "spec", "replicas")
	agree := named && wanted == current
	// An autoscaler does not touch a workload that was scaled to nothing, so that is drift.
	if !scalable || agree || current == 0 {
		return false, nil
	}

	var autoscalers autoscalingv1.HorizontalPodAutoscalerList
	if err := cluster.List(ctx, &autoscalers, client.InNamespace(live.GetNamespace())); err != nil {
		return false, fmt.Errorf("listing autoscalers: %w", err)
	}
	scalesIt := func(autoscaler autoscalingv1.HorizontalPodAutoscaler) bool {
		target := autoscaler.Spec.ScaleTargetRef
		return target.Kind == live.GetKind() && target.Name == live.GetName()
	}
	if !slices.ContainsFunc(autoscalers.Items, scalesIt) {
		return false, nil
	}
	return true, unstructured.SetNestedField(next.Object, current, "spec", "replicas")
}
