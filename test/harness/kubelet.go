//go:build real

package harness

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"

	"github.com/agones-operator/agones-olm/test/fixture"
)

const nodeName = "node"

var nodesMade atomic.Int32

// kubelet fakes the kubelet and the scheduler of a cluster with one node.
//
// It really runs a pod whose image is in the tests' registry. Of the others, it does the work of two kinds of Job, and
// reports the rest as ready. Most of those get no node, so the API server deletes them without waiting.
type kubelet struct {
	cluster *Cluster
	// address is the node's. Each cluster has its own, so that host ports do not clash.
	address string
	work    sync.WaitGroup
	// stop has, for each pod, what ends it within a grace period. Only the informer uses it.
	stop map[types.UID]func(grace time.Duration)

	mu       sync.Mutex
	mirrors  map[string]string
	running  []*runningPod
	cleanups []corev1.Pod
	jobs     []corev1.Pod
}

func (c *Cluster) startKubelet(t testing.TB) {
	k := &kubelet{
		cluster: c,
		address: fmt.Sprint("127.0.1.", nodesMade.Add(1)),
		stop:    map[types.UID]func(time.Duration){},
		mirrors: map[string]string{},
	}
	c.kubelet = k
	k.register(t)

	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(c.Kube.CoreV1().RESTClient(), "pods", "", fields.Everything()),
		ObjectType:    &corev1.Pod{},
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc:    func(object any) { k.sync(t, object.(*corev1.Pod)) },
			UpdateFunc: func(_, object any) { k.sync(t, object.(*corev1.Pod)) },
			DeleteFunc: func(object any) {
				if missed, ok := object.(cache.DeletedFinalStateUnknown); ok {
					object = missed.Obj
				}
				k.stop[object.(*corev1.Pod).UID](0)
			},
		},
	})

	k.work.Go(func() { informer.RunWithContext(t.Context()) })
	t.Cleanup(k.work.Wait)
}

func (k *kubelet) register(t testing.TB) {
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: nodeName, Labels: map[string]string{corev1.LabelOSStable: "linux"}},
		Status: corev1.NodeStatus{
			Addresses:  []corev1.NodeAddress{{Type: corev1.NodeExternalIP, Address: k.address}},
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
		},
	}
	_, err := k.cluster.Kube.CoreV1().Nodes().Create(t.Context(), node, metav1.CreateOptions{})
	Check(t, err)
}

// Mirror has the node pull the images under a prefix from a namespace of the tests' registry, and so really run them.
func (c *Cluster) Mirror(prefix, namespace string) {
	c.kubelet.mu.Lock()
	defer c.kubelet.mu.Unlock()
	c.kubelet.mirrors[prefix] = namespace
}

// source says where to pull an image from, if it can be pulled here.
func (k *kubelet) source(image string) (reference string, local bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for prefix, namespace := range k.mirrors {
		if rest, mirrored := strings.CutPrefix(image, prefix+"/"); mirrored {
			return namespace + "/" + rest, true
		}
	}
	return image, strings.HasPrefix(image, "127.0.0.1:") && !strings.Contains(image, fixture.OperandsPath)
}

func (k *kubelet) sync(t testing.TB, pod *corev1.Pod) {
	if k.stop[pod.UID] == nil {
		k.admit(t, pod)
	}
	if grace := pod.DeletionGracePeriodSeconds; grace != nil {
		k.stop[pod.UID](time.Duration(*grace) * time.Second)
	}
}

func (k *kubelet) admit(t testing.TB, pod *corev1.Pod) {
	// A pod's processes are asked to stop when wanted ends, and killed when allowed does.
	allowed, kill := context.WithCancel(t.Context())
	wanted, terminate := context.WithCancel(allowed)
	k.stop[pod.UID] = func(grace time.Duration) {
		terminate()
		time.AfterFunc(grace, kill)
	}

	k.work.Go(func() {
		if err := k.run(life{wanted, allowed}, pod); err != nil && wanted.Err() == nil {
			t.Logf("pod %s/%s: %v", pod.Namespace, pod.Name, err)
		}
	})
}

func (k *kubelet) run(life life, pod *corev1.Pod) error {
	ctx := life.wanted
	_, local := k.source(pod.Spec.Containers[0].Image)
	command := pod.Spec.Containers[0].Command
	switch {
	case slices.Equal(command[:min(4, len(command))], []string{"opm", "alpha", "bundle", "extract"}):
		return k.finish(ctx, pod, k.unpackBundle(pod))
	case local:
		return k.runPod(life, pod)
	case pod.Spec.RestartPolicy != corev1.RestartPolicyAlways && k.cluster.Product.JobsSucceed:
		k.mu.Lock()
		k.jobs = append(k.jobs, *pod)
		k.mu.Unlock()
		if slices.Contains(pod.Spec.Containers[0].Args, "fail") {
			return k.finish(ctx, pod, errors.New("it was told to fail"))
		}
		return k.finish(ctx, pod, nil)
	case pod.Spec.RestartPolicy == corev1.RestartPolicyNever:
		return k.finish(ctx, pod, k.deleteGameServers(ctx, pod))
	case servesAgonesAPI(pod):
		return k.fakeAgonesAPI(life, pod)
	default:
		return k.report(ctx, pod, corev1.PodStatus{Phase: corev1.PodRunning, Conditions: readiness(true)})
	}
}

func (k *kubelet) finish(ctx context.Context, pod *corev1.Pod, outcome error) error {
	phase := corev1.PodSucceeded
	if outcome != nil {
		phase = corev1.PodFailed
	}
	if err := k.report(ctx, pod, corev1.PodStatus{Phase: phase, Conditions: readiness(false)}); err != nil {
		return err
	}
	return outcome
}

func readiness(ready bool) []corev1.PodCondition {
	condition := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: metav1.Now()}
	if ready {
		condition.Status = corev1.ConditionTrue
	}
	return []corev1.PodCondition{condition}
}

func (k *kubelet) report(ctx context.Context, pod *corev1.Pod, status corev1.PodStatus) error {
	patch, _ := json.Marshal(map[string]corev1.PodStatus{"status": status})
	return insist(ctx, func() error {
		_, err := k.cluster.Kube.CoreV1().Pods(pod.Namespace).Patch(ctx, pod.Name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
		return ignoreGone(err)
	})
}
