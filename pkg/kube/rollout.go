package kube

import (
	"context"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// CheckRollout is nil once every pod of the Deployment is new and available.
func (r Reader) CheckRollout(ctx context.Context, ref Ref) error {
	deployment, err := Need[appsv1.Deployment](ctx, r, ref)
	if err != nil {
		return err
	}
	return r.CheckRolloutOf(ctx, deployment)
}

// CheckRolloutOf is CheckRollout for a Deployment that has been read already.
func (r Reader) CheckRolloutOf(ctx context.Context, d *appsv1.Deployment) error {
	wanted, status := Replicas(d), d.Status
	observed := status.ObservedGeneration >= d.Generation
	complete := status.Replicas == wanted && status.UpdatedReplicas == wanted && status.AvailableReplicas == wanted
	if observed && complete {
		return nil
	}

	state := []string{fmt.Sprintf("the Deployment %s wants %d pods; of %d, %d are up to date and %d available",
		d.Name, wanted, status.Replicas, status.UpdatedReplicas, status.AvailableReplicas)}
	for _, condition := range status.Conditions {
		if condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue {
			state = append(state, condition.Message)
		}
	}

	itsPods := Pods.In(d.Namespace).Labelled(metav1.FormatLabelSelector(d.Spec.Selector))
	return errors.Join(Reason(state...), r.CheckPods(ctx, itsPods))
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
