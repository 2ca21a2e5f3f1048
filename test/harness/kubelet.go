//go:build real

package harness

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
)

// kubelet stands in for the kubelet. It really runs pods whose image is in the tests' registry, does the work of
// the two kinds of Job, and reports every other pod as ready.
//
// No pod ever gets a node, so the API server deletes pods without waiting for it.
type kubelet struct {
	cluster *Cluster
	pods    sync.WaitGroup

	mu         sync.Mutex
	stop       map[types.UID]context.CancelFunc
	containers []*Container
	cleanups   []corev1.Pod
}

func (c *Cluster) startKubelet(t testing.TB) {
	k := &kubelet{cluster: c, stop: map[types.UID]context.CancelFunc{}}
	c.kubelet = k

	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(c.Kube.CoreV1().RESTClient(), "pods", "", fields.Everything()),
		ObjectType:    &corev1.Pod{},
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc: func(object any) { k.admit(t, object.(*corev1.Pod)) },
			DeleteFunc: func(object any) {
				if missed, ok := object.(cache.DeletedFinalStateUnknown); ok {
					object = missed.Obj
				}
				k.stop[object.(*corev1.Pod).UID]()
			},
		},
	})

	k.pods.Go(func() { informer.RunWithContext(t.Context()) })
	t.Cleanup(k.pods.Wait)
}

func (k *kubelet) admit(t testing.TB, pod *corev1.Pod) {
	ctx, stop := context.WithCancel(t.Context())
	k.stop[pod.UID] = stop

	k.pods.Go(func() {
		if err := k.run(ctx, pod); err != nil && ctx.Err() == nil {
			t.Logf("pod %s/%s: %v", pod.Namespace, pod.Name, err)
		}
	})
}

func (k *kubelet) run(ctx context.Context, pod *corev1.Pod) error {
	switch {
	case pod.Labels["operatorframework.io/bundle-unpack-ref"] != "":
		return k.finish(ctx, pod, k.unpackBundle(pod))
	case pod.Spec.RestartPolicy == corev1.RestartPolicyNever:
		return k.finish(ctx, pod, k.deleteGameServers(ctx, pod))
	case strings.HasPrefix(pod.Spec.Containers[0].Image, "127.0.0.1:"):
		return k.runContainer(ctx, pod)
	default:
		k.report(ctx, pod, corev1.PodRunning)
		return nil
	}
}

func (k *kubelet) finish(ctx context.Context, pod *corev1.Pod, outcome error) error {
	phase := corev1.PodSucceeded
	if outcome != nil {
		phase = corev1.PodFailed
	}
	k.report(ctx, pod, phase)
	return outcome
}

// report ignores errors: the pod may have been deleted, and any other cause shows as a pod that stays Pending.
func (k *kubelet) report(ctx context.Context, pod *corev1.Pod, phase corev1.PodPhase) {
	ready := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: metav1.Now()}
	if phase == corev1.PodRunning {
		ready.Status = corev1.ConditionTrue
	}

	status := corev1.PodStatus{Phase: phase, Conditions: []corev1.PodCondition{ready}}
	patch, _ := json.Marshal(map[string]corev1.PodStatus{"status": status})
	pods := k.cluster.Kube.CoreV1().Pods(pod.Namespace)
	_, _ = pods.Patch(ctx, pod.Name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
}
