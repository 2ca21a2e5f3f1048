//go:build real

package harness

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
)

// unpackBundle runs the command of OLM's unpack pod with the real opm, on the files of the real bundle image.
func (k *kubelet) unpackBundle(pod *corev1.Pod) error {
	container := pod.Spec.Containers[0]
	env, err := environment(pod, container)
	if err != nil {
		return err
	}
	root, _, err := pull(env["CONTAINER_IMAGE"])
	if err != nil {
		return err
	}

	args := append(slices.Clone(container.Command[1:]), "-k", k.cluster.Kubeconfig)
	// opm joins paths by concatenation, so the slash matters.
	args[slices.Index(args, "/bundle/")] = root + "/"

	extract := k.cluster.Command("opm", args...)
	extract.Env = append(extract.Env, "CONTAINER_IMAGE="+env["CONTAINER_IMAGE"])
	_, err = output(extract)
	return err
}

// deleteGameServers does the work of the chart's delete hook, whose image cannot be pulled here.
// It has only the pod's own permissions, and deletes only in the namespaces that the pod's command names.
func (k *kubelet) deleteGameServers(ctx context.Context, pod *corev1.Pod) error {
	k.mu.Lock()
	k.cleanups = append(k.cleanups, *pod)
	k.mu.Unlock()

	if err := k.findConfigMaps(ctx, pod); err != nil {
		return fmt.Errorf("mounting the script: %w", err)
	}
	client, err := k.clientOf(ctx, pod)
	if err != nil {
		return err
	}

	// The shell and the script come first.
	for _, namespace := range pod.Spec.Containers[0].Command[2:] {
		for _, resource := range []schema.GroupVersionResource{Fleets, GameServers} {
			if err := deleteEach(ctx, client.Resource(resource).Namespace(namespace)); err != nil {
				return err
			}
		}
	}
	return nil
}

// findConfigMaps fails if the pod mounts one that does not exist.
func (k *kubelet) findConfigMaps(ctx context.Context, pod *corev1.Pod) error {
	configMaps := k.cluster.Kube.CoreV1().ConfigMaps(pod.Namespace)
	for _, volume := range pod.Spec.Volumes {
		if volume.ConfigMap == nil {
			continue
		}
		if _, err := configMaps.Get(ctx, volume.ConfigMap.Name, metav1.GetOptions{}); err != nil {
			return err
		}
	}
	return nil
}

// clientOf returns a client with the permissions of the pod's ServiceAccount.
func (k *kubelet) clientOf(ctx context.Context, pod *corev1.Pod) (dynamic.Interface, error) {
	token, err := k.cluster.Token(ctx, pod.Namespace, pod.Spec.ServiceAccountName)
	if err != nil {
		return nil, err
	}

	config := rest.CopyConfig(k.cluster.config)
	config.BearerToken = token
	return dynamic.NewForConfig(config)
}

// deleteEach needs the same permissions as "kubectl delete --all".
func deleteEach(ctx context.Context, client dynamic.ResourceInterface) error {
	list, err := client.List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, item := range list.Items {
		if err := client.Delete(ctx, item.GetName(), metav1.DeleteOptions{}); err != nil {
			return err
		}
	}
	return nil
}

// DeleteHookRuns returns every pod of the chart's delete hook that was ever started.
func (c *Cluster) DeleteHookRuns() []corev1.Pod {
	c.kubelet.mu.Lock()
	defer c.kubelet.mu.Unlock()
	return slices.Clone(c.kubelet.cleanups)
}

// JobRuns counts the pods that a scaffolded chart's Jobs of that name have ever had.
func (c *Cluster) JobRuns(job string) (runs int) {
	c.kubelet.mu.Lock()
	defer c.kubelet.mu.Unlock()
	for _, pod := range c.kubelet.jobs {
		if pod.Labels["job-name"] == job {
			runs++
		}
	}
	return runs
}
