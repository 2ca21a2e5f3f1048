//go:build real

package harness

import (
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func (p *runningPod) volume(name string) corev1.Volume {
	return p.Spec.Volumes[slices.IndexFunc(p.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == name })]
}

// filesOf reads what a volume holds now.
func (p *runningPod) filesOf(ctx context.Context, volume corev1.Volume) (map[string]string, error) {
	switch {
	case volume.EmptyDir != nil:
		return nil, nil
	case volume.Secret != nil:
		return p.secretFiles(ctx, volume.Secret.SecretName, volume.Secret.Items)
	case volume.ConfigMap != nil:
		return p.configMapFiles(ctx, volume.ConfigMap.Name, volume.ConfigMap.Items)
	case volume.Projected == nil:
		return nil, fmt.Errorf("the fake kubelet has no volume like %s", volume.Name)
	}

	all := map[string]string{}
	for _, source := range volume.Projected.Sources {
		files, err := p.projectedFiles(ctx, source)
		if err != nil {
			return nil, err
		}
		maps.Copy(all, files)
	}
	return all, nil
}

func (p *runningPod) projectedFiles(ctx context.Context, source corev1.VolumeProjection) (map[string]string, error) {
	switch {
	case source.Secret != nil:
		return p.secretFiles(ctx, source.Secret.Name, source.Secret.Items)
	case source.ConfigMap != nil:
		return p.configMapFiles(ctx, source.ConfigMap.Name, source.ConfigMap.Items)
	case source.ServiceAccountToken != nil:
		token, err := p.kubelet.cluster.Token(ctx, p.Namespace, p.Spec.ServiceAccountName)
		return map[string]string{source.ServiceAccountToken.Path: token}, err
	case source.DownwardAPI == nil:
		return nil, fmt.Errorf("the fake kubelet cannot project %v", source)
	}

	files := map[string]string{}
	for _, item := range source.DownwardAPI.Items {
		files[item.Path], _ = fieldOf(p.Pod, item.FieldRef)
	}
	return files, nil
}

func (p *runningPod) secretFiles(ctx context.Context, name string, items []corev1.KeyToPath) (map[string]string, error) {
	secret, err := p.kubelet.cluster.Kube.CoreV1().Secrets(p.Namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}

	data := map[string]string{}
	for key, value := range secret.Data {
		data[key] = string(value)
	}
	return chosen(data, items), nil
}

func (p *runningPod) configMapFiles(ctx context.Context, name string, items []corev1.KeyToPath) (map[string]string, error) {
	configMap, err := p.kubelet.cluster.Kube.CoreV1().ConfigMaps(p.Namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	return chosen(configMap.Data, items), nil
}

func chosen(data map[string]string, items []corev1.KeyToPath) map[string]string {
	if len(items) == 0 {
		return data
	}

	files := map[string]string{}
	for _, item := range items {
		files[item.Path] = data[item.Key]
	}
	return files
}
