//go:build real

package harness

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/pkg/fileset"
)

// MountedFiles returns the single files that a pod's first container takes from ConfigMaps, by their paths.
func (c *Cluster) MountedFiles(t testing.TB, namespace string, pod corev1.PodSpec) fileset.Set {
	t.Helper()
	volumes := map[string]map[string]string{}
	for _, volume := range pod.Volumes {
		configMap, err := c.Kube.CoreV1().ConfigMaps(namespace).Get(t.Context(), volume.ConfigMap.Name, metav1.GetOptions{})
		Check(t, err)
		volumes[volume.Name] = configMap.Data
	}

	files := fileset.Set{}
	for _, mount := range pod.Containers[0].VolumeMounts {
		files[mount.MountPath] = []byte(volumes[mount.Name][mount.SubPath])
	}
	return files
}
