package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/pkg/config"
)

// hopeless marks a state that no waiting will change.
type hopeless struct{ error }

// await polls until check returns nil. Any other result is the reason why the phase has not passed.
func (c *Cluster) await(ctx context.Context, what string, check func() error) error {
	deadline, remind := time.After(c.timeout), time.Tick(30*time.Second)
	for pause := 200 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		reason := check()
		if reason == nil {
			return nil
		}
		if _, final := errors.AsType[hopeless](reason); final || apierrors.IsForbidden(reason) || apierrors.IsUnauthorized(reason) {
			return fmt.Errorf("waiting for %s: %w", what, reason)
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("stopped while waiting for %s; it is safe to run this again", what)
		case <-deadline:
			return fmt.Errorf("waited %s for %s: %w", c.timeout, what, reason)
		case <-remind:
			c.say(fmt.Sprintf("Still waiting for %s: %.500s", what, reason))
		case <-time.After(pause):
		}
	}
}

// sentence joins the parts that are not empty.
func sentence(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

func (c *Cluster) operatorRolledOut(ctx context.Context, cfg *config.Config, namespace string) error {
	deployment, err := need[appsv1.Deployment](ctx, c, deployments, namespace, cfg.Package)
	if err != nil {
		return err
	}
	return c.rolledOut(ctx, deployment)
}

// rolledOut is nil once every pod of the Deployment is new and available.
func (c *Cluster) rolledOut(ctx context.Context, d *appsv1.Deployment) error {
	wanted, s := *cmp.Or(d.Spec.Replicas, new(int32(1))), d.Status
	if s.ObservedGeneration >= d.Generation && s.Replicas == wanted && s.UpdatedReplicas == wanted && s.AvailableReplicas == wanted {
		return nil
	}
	state := fmt.Sprintf("the Deployment %s wants %d pods; of %d, %d are up to date and %d available", d.Name, wanted, s.Replicas, s.UpdatedReplicas, s.AvailableReplicas)
	for _, condition := range s.Conditions {
		if condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue {
			state = sentence(state, condition.Message)
		}
	}
	return errors.Join(errors.New(state), c.podTrouble(ctx, d.Namespace, metav1.FormatLabelSelector(d.Spec.Selector)))
}

// podTrouble returns the first reason that it finds for a pod not to run.
func (c *Cluster) podTrouble(ctx context.Context, namespace, selector string) error {
	found, err := list[corev1.Pod](ctx, c, pods, namespace, selector)
	for _, pod := range found {
		for _, condition := range pod.Status.Conditions {
			if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
				return errors.New(sentence("the pod "+pod.Name+" has no node", condition.Message))
			}
		}
		for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			if waiting := container.State.Waiting; waiting != nil && waiting.Reason != "PodInitializing" {
				last := cmp.Or(container.LastTerminationState.Terminated, &corev1.ContainerStateTerminated{})
				return errors.New(sentence("the pod "+pod.Name, waiting.Reason, waiting.Message, last.Reason, last.Message))
			}
		}
	}
	return err
}

func variable(d *appsv1.Deployment, name string) corev1.EnvVar {
	for _, container := range d.Spec.Template.Spec.Containers {
		if i := slices.IndexFunc(container.Env, func(e corev1.EnvVar) bool { return e.Name == name }); i >= 0 {
			return container.Env[i]
		}
	}
	return corev1.EnvVar{}
}
