//go:build real

package harness

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

const accountDir = "/var/run/secrets/kubernetes.io/serviceaccount"

// environment resolves the variables of the pod's first container.
func environment(pod *corev1.Pod) (map[string]string, error) {
	env := map[string]string{}
	for _, variable := range pod.Spec.Containers[0].Env {
		value, known := valueOf(variable, pod)
		if !known {
			return nil, fmt.Errorf("the kubelet's stand-in cannot resolve %s from %v", variable.Name, variable.ValueFrom)
		}
		env[variable.Name] = value
	}
	return env, nil
}

func valueOf(variable corev1.EnvVar, pod *corev1.Pod) (value string, known bool) {
	if variable.ValueFrom == nil {
		return variable.Value, true
	}
	if variable.ValueFrom.FieldRef == nil {
		return "", false
	}

	path := variable.ValueFrom.FieldRef.FieldPath
	if key, isAnnotation := strings.CutPrefix(path, "metadata.annotations['"); isAnnotation {
		return pod.Annotations[strings.TrimSuffix(key, "']")], true
	}
	switch path {
	case "metadata.name":
		return pod.Name, true
	case "metadata.namespace":
		return pod.Namespace, true
	}
	return "", false
}

func hasReadOnlyRoot(container corev1.Container) bool {
	security := container.SecurityContext
	return security != nil && security.ReadOnlyRootFilesystem != nil && *security.ReadOnlyRootFilesystem
}

// mount adds the ServiceAccount's files and the empty volumes to root.
// File modes stand in for a read-only root, since the container has no capability to override them.
func (k *kubelet) mount(ctx context.Context, pod *corev1.Pod, root string) error {
	token, err := k.cluster.Token(ctx, pod.Namespace, pod.Spec.ServiceAccountName)
	if err != nil {
		return err
	}
	accountFiles := map[string]string{"token": token, "namespace": pod.Namespace, "ca.crt": string(k.cluster.config.CAData)}
	for name, content := range accountFiles {
		if err := writeFile(filepath.Join(root, accountDir, name), []byte(content), 0o444); err != nil {
			return err
		}
	}

	container := pod.Spec.Containers[0]
	if hasReadOnlyRoot(container) {
		if err := setFolderModes(root, 0o555); err != nil {
			return err
		}
		// Otherwise only root could clear the folder away.
		k.pods.Go(func() {
			<-ctx.Done()
			_ = setFolderModes(root, 0o755)
		})
	}

	for _, volume := range container.VolumeMounts {
		path := filepath.Join(root, volume.MountPath)
		if err := os.MkdirAll(path, 0o755); err != nil {
			return err
		}
		if err := setFolderModes(path, 0o755); err != nil {
			return err
		}
	}
	return nil
}

func setFolderModes(root string, mode fs.FileMode) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return os.Chmod(path, mode)
	})
}
