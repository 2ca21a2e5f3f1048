package apply

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// PodTrouble says why one of the pods of a live workload or Job is not ready, or gives nothing.
func PodTrouble(ctx context.Context, cluster client.Reader, live *Object) (string, error) {
	return troubleAmong(ctx, cluster, live, func(corev1.Pod) bool { return true })
}

// CrashLoop is PodTrouble for the pods that were made since a time, and have a container that keeps exiting.
func CrashLoop(ctx context.Context, cluster client.Reader, workload *Object, since time.Time) (string, error) {
	keepsExiting := func(c corev1.ContainerStatus) bool { return !c.Ready && c.RestartCount >= 3 }
	return troubleAmong(ctx, cluster, workload, func(pod corev1.Pod) bool {
		containers := slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
		return !pod.CreationTimestamp.Time.Before(since) && slices.ContainsFunc(containers, keepsExiting)
	})
}

func troubleAmong(ctx context.Context, cluster client.Reader, live *Object, counts func(corev1.Pod) bool) (string, error) {
	selector, _, _ := unstructured.NestedStringMap(live.Object, "spec", "selector", "matchLabels")
	if len(selector) == 0 {
		return "", nil
	}

	var pods corev1.PodList
	if err := cluster.List(ctx, &pods, client.InNamespace(live.GetNamespace()), client.MatchingLabels(selector)); err != nil {
		return "", fmt.Errorf("listing the pods of %s: %w", RefOf(live), err)
	}
	for _, pod := range pods.Items {
		if trouble := troubleOf(pod); trouble != "" && pod.DeletionTimestamp == nil && counts(pod) {
			return fmt.Sprintf("the pod %s: %s", pod.Name, trouble), nil
		}
	}
	return "", nil
}

// troubleOf has the same words at each turn of a back-off, so that the status stays as it is.
func troubleOf(pod corev1.Pod) string {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			return sentence(condition.Reason, condition.Message)
		}
	}

	for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		waiting, ended := c.State.Waiting, cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated)
		switch {
		case c.Ready:
		case waiting != nil && slices.Contains([]string{"ErrImagePull", "ImagePullBackOff"}, waiting.Reason):
			return fmt.Sprintf("the image %s of %s cannot be pulled", c.Image, c.Name)
		case ended != nil:
			return sentence(fmt.Sprintf("%s exits with status %d", c.Name, ended.ExitCode), ended.Reason, ended.Message)
		case waiting != nil:
			return sentence(c.Name+" waits", waiting.Reason, waiting.Message)
		default:
			return c.Name + " runs, and is not ready"
		}
	}
	return ""
}

func sentence(parts ...string) string {
	return strings.TrimSpace(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": "))
}
