package rules

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

// This file derives the objects that OLM v0 makes from a CSV. OLM's own packages for that bring its controllers along,
// so test/e2e/verdicts holds this one to the real program.

const defaultPort = 443

// certificateMounts are what each container gets, in a Deployment that serves a webhook or an API.
var certificateMounts = []corev1.VolumeMount{
	{Name: "apiservice-cert", MountPath: "/apiserver.local.config/certificates"},
	{Name: "webhook-cert", MountPath: "/tmp/k8s-webhook-server/serving-certs"},
}

// olmDeployment is what OLM creates for one of the CSV's. Its lists keep their indexes.
func olmDeployment(csv *v1alpha1.ClusterServiceVersion, spec v1alpha1.StrategyDeploymentSpec) *appsv1.Deployment {
	d := &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: spec.Name, Namespace: load.Namespace, Labels: spec.Label},
		Spec:       *spec.Spec.DeepCopy(),
	}
	d.Spec.RevisionHistoryLimit = new(int32(1))

	if service := olmService(csv, spec.Name); service != nil {
		for _, mount := range certificateMounts {
			mountSecret(&d.Spec.Template.Spec, mount, certificateSecret(service))
		}
	}
	return d
}

// mountSecret replaces a volume of the same name, and a mount at the same path.
func mountSecret(pod *corev1.PodSpec, mount corev1.VolumeMount, secret string) {
	volume := corev1.Volume{Name: mount.Name}
	volume.Secret = &corev1.SecretVolumeSource{SecretName: secret}
	if i := slices.IndexFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name }); i >= 0 {
		pod.Volumes[i] = volume
	} else {
		pod.Volumes = append(pod.Volumes, volume)
	}

	for c := range pod.Containers {
		mounts := &pod.Containers[c].VolumeMounts
		i := slices.IndexFunc(*mounts, func(m corev1.VolumeMount) bool { return m.Name == mount.Name || m.MountPath == mount.MountPath })
		switch {
		case i < 0:
			*mounts = append(*mounts, mount)
		case (*mounts)[i].Name != mount.Name:
			(*mounts)[i] = mount
		}
	}
}

// olmService is what OLM puts in front of a Deployment that serves webhooks or APIs. It is nil for any other.
func olmService(csv *v1alpha1.ClusterServiceVersion, deployment string) *corev1.Service {
	var ports []corev1.ServicePort
	add := func(written int32, target *intstr.IntOrString) {
		number := servicePort(written)
		port := corev1.ServicePort{Name: strconv.Itoa(int(number)), Port: number, TargetPort: *cmp.Or(target, new(intstr.FromInt32(number)))}
		if !slices.Contains(ports, port) {
			ports = append(ports, port)
		}
	}

	for _, api := range csv.Spec.APIServiceDefinitions.Owned {
		if api.DeploymentName == deployment {
			add(api.ContainerPort, nil)
		}
	}
	for _, hook := range csv.Spec.WebhookDefinitions {
		if hook.DeploymentName == deployment {
			add(hook.ContainerPort, hook.TargetPort)
		}
	}

	if len(ports) == 0 {
		return nil
	}
	return &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Name: deployment + "-service", Namespace: load.Namespace},
		Spec:       corev1.ServiceSpec{Ports: ports},
	}
}

// servicePort is the Service's port for a containerPort of the CSV.
func servicePort(containerPort int32) int32 {
	if containerPort <= 0 {
		return defaultPort
	}
	return containerPort
}

// certificateSecret names the Secret that OLM makes for a Service.
func certificateSecret(service *corev1.Service) string { return service.Name + "-cert" }
