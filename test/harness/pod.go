//go:build real

package harness

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// life bounds a pod's processes. They get SIGTERM when wanted ends, and SIGKILL when allowed does.
type life struct{ wanted, allowed context.Context }

// runningPod is a pod whose containers are real processes.
type runningPod struct {
	*corev1.Pod
	kubelet    *kubelet
	network    *podNetwork
	containers []*container
}

// runPod runs a pod until it is deleted, and then confirms its end to the API server.
func (k *kubelet) runPod(life life, pod *corev1.Pod) error {
	network, err := newPodNetwork()
	if err != nil {
		return err
	}
	defer network.close()

	p := &runningPod{Pod: pod.DeepCopy(), kubelet: k, network: network}
	p.Spec.NodeName, p.Status.PodIP = nodeName, network.address
	for _, spec := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		p.containers = append(p.containers, newContainer(p, spec))
	}

	if err := errors.Join(p.bind(life.wanted), p.forwardHostPorts(life.allowed)); err != nil {
		return errors.Join(err, p.confirmDeletion(life))
	}
	k.track(p)
	defer k.untrack(p)

	ended := make(chan struct{})
	var reporting sync.WaitGroup
	reporting.Go(func() { p.reportUntil(life.allowed, ended) })
	err = p.runContainers(life)
	close(ended)
	reporting.Wait()
	return errors.Join(err, p.confirmDeletion(life))
}

func (p *runningPod) bind(ctx context.Context) error {
	binding := &corev1.Binding{ObjectMeta: metav1.ObjectMeta{Name: p.Name, UID: p.UID}, Target: corev1.ObjectReference{Name: nodeName}}
	return insist(ctx, func() error {
		return ignoreGone(p.kubelet.cluster.Kube.CoreV1().Pods(p.Namespace).Bind(ctx, binding, metav1.CreateOptions{}))
	})
}

func (p *runningPod) confirmDeletion(life life) error {
	<-life.wanted.Done()
	// The grace period may be over, and the request must still go out unless the test has ended.
	ctx := p.kubelet.cluster.lifetime
	atOnce := metav1.DeleteOptions{GracePeriodSeconds: new(int64(0)), Preconditions: metav1.NewUIDPreconditions(string(p.UID))}
	return insist(ctx, func() error {
		return ignoreGone(p.kubelet.cluster.Kube.CoreV1().Pods(p.Namespace).Delete(ctx, p.Name, atOnce))
	})
}

// runContainers runs the init containers in turn, and then the others. Sidecars start first, and stop last.
func (p *runningPod) runContainers(pod life) error {
	sidecarsWanted, stopSidecars := context.WithCancel(pod.allowed)
	var sidecars, mains sync.WaitGroup
	errs := make([]error, len(p.containers))

	for i, c := range p.containers {
		switch {
		case i >= len(p.Spec.InitContainers):
			mains.Go(func() { errs[i] = c.run(pod, p.Spec.RestartPolicy) })
		case c.spec.RestartPolicy != nil:
			sidecars.Go(func() { errs[i] = c.run(life{sidecarsWanted, pod.allowed}, corev1.RestartPolicyAlways) })
			c.awaitStart(pod.wanted)
		default:
			errs[i] = c.run(pod, corev1.RestartPolicyOnFailure)
		}
	}

	mains.Wait()
	stopSidecars()
	sidecars.Wait()
	return errors.Join(errs...)
}

// reportUntil sends each change of the pod's status, the last one after ended is closed.
func (p *runningPod) reportUntil(ctx context.Context, ended <-chan struct{}) {
	var reported corev1.PodStatus
	for last := false; !last; {
		select {
		case <-ended:
			last = true
		case <-time.After(50 * time.Millisecond):
		}

		status := p.status()
		if !reflect.DeepEqual(status, reported) {
			reported = status
			status.Conditions = readiness(p.ready())
			_ = p.kubelet.report(ctx, p.Pod, status) // it fails only when the pod's time is up
		}
	}
}

func (p *runningPod) status() corev1.PodStatus {
	var statuses []corev1.ContainerStatus
	for _, c := range p.containers {
		statuses = append(statuses, c.status())
	}
	inits, mains := statuses[:len(p.Spec.InitContainers)], statuses[len(p.Spec.InitContainers):]

	return corev1.PodStatus{
		Phase:  phaseOf(mains, p.Spec.RestartPolicy),
		HostIP: p.kubelet.address, PodIP: p.network.address, PodIPs: []corev1.PodIP{{IP: p.network.address}},
		InitContainerStatuses: inits, ContainerStatuses: mains,
	}
}

func phaseOf(containers []corev1.ContainerStatus, policy corev1.RestartPolicy) corev1.PodPhase {
	phase := corev1.PodSucceeded
	for _, c := range containers {
		switch ended := c.State.Terminated; {
		case c.ContainerID == "":
			return corev1.PodPending
		case ended == nil || restarts(policy, ended.ExitCode):
			return corev1.PodRunning
		case ended.ExitCode != 0:
			phase = corev1.PodFailed
		}
	}
	return phase
}

func (p *runningPod) ready() bool {
	return !slices.ContainsFunc(p.containers[len(p.Spec.InitContainers):], func(c *container) bool { return !c.status().Ready })
}

func (k *kubelet) track(p *runningPod) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.running = append(k.running, p)
}

func (k *kubelet) untrack(p *runningPod) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.running = slices.DeleteFunc(k.running, func(other *runningPod) bool { return other == p })
}

// insist repeats a request until it succeeds or ctx ends, since a test may be restarting the API server.
func insist(ctx context.Context, request func() error) error {
	for {
		err := request()
		if err == nil || !pause(ctx, 200*time.Millisecond) {
			return err
		}
	}
}

// pause reports whether ctx has lasted.
func pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}

// ignoreGone drops the errors that say that a pod has been deleted, replaced or bound already.
func ignoreGone(err error) error {
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return nil
	}
	return err
}
