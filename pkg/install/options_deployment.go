package install

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/agones-operator/agones-olm/pkg/operator"
)

const debugPort = 40000

// deployment returns the CSV's Deployment with the options in it.
func (o Options) deployment(csv *v1alpha1.ClusterServiceVersion) (*appsv1.DeploymentSpec, error) {
	all := csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs
	if len(all) != 1 || len(all[0].Spec.Template.Spec.Containers) != 1 {
		return nil, fmt.Errorf("%s does not have one Deployment of one container, so this tool did not make it", csv.Name)
	}
	spec := all[0].Spec.DeepCopy()

	pod := &spec.Template.Spec
	pod.Tolerations = append(pod.Tolerations, o.Tolerations...)
	pod.NodeSelector = overlaid(pod.NodeSelector, o.NodeSelector)
	// A pod takes its ServiceAccount's secrets only when it is created. Named here too, a new secret makes a new pod.
	pod.ImagePullSecrets = o.pullSecretRefs()

	container := &pod.Containers[0]
	container.Image = cmp.Or(o.Image, container.Image)
	container.ImagePullPolicy = cmp.Or(o.PullPolicy, container.ImagePullPolicy)
	container.Env = withVariables(container.Env, o.environment()...)
	container.Resources.Requests = overlaid(container.Resources.Requests, o.Resources.Requests)
	container.Resources.Limits = overlaid(container.Resources.Limits, o.Resources.Limits)
	movePort(container, "metrics", "--metrics-bind-address=", o.MetricsPort)
	movePort(container, "health", "--health-probe-bind-address=", o.HealthPort)
	if isOn(o.Debug) {
		runUnderDelve(pod)
	}

	if err := checkLimits(container.Resources); err != nil {
		return nil, err
	}
	if err := checkPorts(container.Ports, isOn(o.Debug)); err != nil {
		return nil, err
	}
	return spec, nil
}

func checkLimits(resources corev1.ResourceRequirements) error {
	for _, name := range slices.Sorted(maps.Keys(resources.Limits)) {
		requested, limit := resources.Requests[name], resources.Limits[name]
		if requested.Cmp(limit) > 0 {
			return usageErrorf("--resources: requests.%s would be %s, above its limit of %s; give both", name, &requested, &limit)
		}
	}
	return nil
}

func checkPorts(ports []corev1.ContainerPort, debugging bool) error {
	taken := map[int32]string{}
	if debugging {
		taken[debugPort] = "debugger's"
	}

	for _, port := range ports {
		if other, clash := taken[port.ContainerPort]; clash {
			return usageErrorf("the %s port and the %s port would both be %d", other, port.Name, port.ContainerPort)
		}
		taken[port.ContainerPort] = port.Name
	}
	return nil
}

// movePort leaves the probes and the Service alone, since they find the port by its name.
func movePort(container *corev1.Container, name, flag string, port int32) {
	if port == 0 {
		return
	}

	for i := range container.Ports {
		if container.Ports[i].Name == name {
			container.Ports[i].ContainerPort = port
		}
	}
	container.Args = withoutFlag(container.Args, flag)
	container.Args = append(container.Args, fmt.Sprintf("%s:%d", flag, port))
}

func withoutFlag(args []string, prefix string) []string {
	return slices.DeleteFunc(args, func(arg string) bool { return strings.HasPrefix(arg, prefix) })
}

func runUnderDelve(pod *corev1.PodSpec) {
	container := &pod.Containers[0]
	entrypoint := operator.Entrypoint()

	// Delve has no login, so it listens only where port-forward reaches. That connects as another user.
	delve := []string{
		"dlv", "exec", "--headless", fmt.Sprintf("--listen=127.0.0.1:%d", debugPort), "--only-same-user=false",
		"--accept-multiclient", "--continue", entrypoint[0], "--",
	}
	container.Command = append(delve, entrypoint[1:]...)

	// A lease or a liveness probe would punish the operator for standing still at a breakpoint.
	container.Args = withoutFlag(container.Args, "--leader-elect")
	container.LivenessProbe = nil

	// Delve writes its settings, and the root is read-only.
	container.Env = withVariables(container.Env, corev1.EnvVar{Name: "XDG_CONFIG_HOME", Value: "/tmp"})
	container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: "delve", MountPath: "/tmp"})
	scratch := corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}
	pod.Volumes = append(pod.Volumes, corev1.Volume{Name: "delve", VolumeSource: scratch})
}
