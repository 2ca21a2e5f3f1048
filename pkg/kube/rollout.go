package kube

import (
	"context"
	"errors"
	"fmt"
	"slices"

	kstatus "github.com/fluxcd/cli-utils/pkg/kstatus/status"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// CheckRollout is nil once every pod of a Deployment, StatefulSet or DaemonSet is new and available.
func (r Reader) CheckRollout(ctx context.Context, ref Ref) error {
	live, err := Need[unstructured.Unstructured](ctx, r, ref)
	if err != nil {
		return err
	}
	result, err := kstatus.Compute(live)
	if err != nil || result.Status == kstatus.CurrentStatus {
		return err
	}

	workload, err := decode[workload](live)
	if err != nil {
		return err
	}
	state := []string{fmt.Sprintf("the %s %s has not rolled out", ref.API.Kind, ref.Name), result.Message}
	// This one says why no pod appears, such as a quota or an admission policy.
	if failure := meta.FindStatusCondition(workload.Status.Conditions, "ReplicaFailure"); failure != nil {
		state = append(state, failure.Message)
	}
	itsPods := Pods.In(ref.Namespace).Labelled(metav1.FormatLabelSelector(workload.Spec.Selector))
	return errors.Join(Reason(state...), r.CheckPods(ctx, itsPods))
}

// workload holds the fields that the three kinds share.
type workload struct {
	Spec   struct{ Selector *metav1.LabelSelector }
	Status struct{ Conditions []metav1.Condition }
}

// CheckPods returns the first reason that it finds for one of the pods not to run.
func (r Reader) CheckPods(ctx context.Context, pods Query) error {
	found, err := List[corev1.Pod](ctx, r, pods)
	if err != nil {
		return err
	}

	for _, pod := range found {
		if err := checkPod(pod); err != nil {
			return err
		}
	}
	return nil
}

func checkPod(pod corev1.Pod) error {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			return Reason("the pod "+pod.Name+" has no node", condition.Message)
		}
	}

	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		waiting := container.State.Waiting
		if waiting == nil || waiting.Reason == "PodInitializing" {
			continue
		}

		state := []string{"the pod " + pod.Name, waiting.Reason, waiting.Message}
		if last := container.LastTerminationState.Terminated; last != nil {
			state = append(state, last.Reason, last.Message)
		}
		return Reason(state...)
	}
	return nil
}

// Replicas is how many pods a Deployment wants.
func Replicas(d *appsv1.Deployment) int32 {
	if d.Spec.Replicas == nil {
		return 1
	}
	return *d.Spec.Replicas
}

// Variable returns an environment variable of a Deployment's containers, or an empty one.
func Variable(d *appsv1.Deployment, name string) corev1.EnvVar {
	for _, container := range d.Spec.Template.Spec.Containers {
		for _, variable := range container.Env {
			if variable.Name == name {
				return variable
			}
		}
	}
	return corev1.EnvVar{}
}
