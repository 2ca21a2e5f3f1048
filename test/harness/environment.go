//go:build real

package harness

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// environment resolves the variables of one of a pod's containers.
func environment(pod *corev1.Pod, spec corev1.Container) (map[string]string, error) {
	env := map[string]string{}
	for _, variable := range spec.Env {
		value, known := variable.Value, true
		if variable.ValueFrom != nil {
			value, known = fieldOf(pod, variable.ValueFrom.FieldRef)
		}
		if !known {
			return nil, fmt.Errorf("the fake kubelet cannot resolve %s from %v", variable.Name, variable.ValueFrom)
		}
		env[variable.Name] = value
	}
	return env, nil
}

func fieldOf(pod *corev1.Pod, field *corev1.ObjectFieldSelector) (value string, known bool) {
	if field == nil {
		return "", false
	}
	if key, isAnnotation := strings.CutPrefix(field.FieldPath, "metadata.annotations['"); isAnnotation {
		return pod.Annotations[strings.TrimSuffix(key, "']")], true
	}

	value, known = map[string]string{
		"metadata.name": pod.Name, "metadata.namespace": pod.Namespace,
		"spec.nodeName": pod.Spec.NodeName, "status.podIP": pod.Status.PodIP,
	}[field.FieldPath]
	return value, known
}
