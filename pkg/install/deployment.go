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
	pod.Tolerations, pod.NodeSelector = append(pod.Tolerations, o.Tolerations...), overlaid(pod.NodeSelector, o.NodeSelector)
	// A pod takes its ServiceAccount's secrets only when it is created. Named here too, a new secret makes a new pod.
	pod.ImagePullSecrets = o.pullSecrets()

	c := &pod.Containers[0]
	c.Image, c.ImagePullPolicy = cmp.Or(o.Image, c.Image), cmp.Or(o.PullPolicy, c.ImagePullPolicy)
	c.Env = withVariables(c.Env, o.environment()...)
	c.Resources.Requests, c.Resources.Limits = overlaid(c.Resources.Requests, o.Resources.Requests), overlaid(c.Resources.Limits, o.Resources.Limits)
	for _, name := range slices.Sorted(maps.Keys(c.Resources.Limits)) {
		if request, limit := c.Resources.Requests[name], c.Resources.Limits[name]; request.Cmp(limit) > 0 {
			return nil, misusef("--resources: requests.%s would be %s, above its limit of %s; give both", name, &request, &limit)
		}
	}
	movePort(c, "metrics", "--metrics-bind-address=", o.MetricsPort)
	movePort(c, "health", "--health-probe-bind-address=", o.HealthPort)
	taken := map[int32]string{}
	if on(o.Debug) {
		taken[debugPort] = "debugger's"
		underDelve(pod)
	}
	for _, port := range c.Ports {
		if other, clash := taken[port.ContainerPort]; clash {
			return nil, misusef("the %s port and the %s port would both be %d", other, port.Name, port.ContainerPort)
		}
		taken[port.ContainerPort] = port.Name
	}
	return spec, nil
}

// movePort leaves the probes and the Service alone, since they find the port by its name.
func movePort(c *corev1.Container, name, flag string, port int32) {
	if port == 0 {
		return
	}
	for i := range c.Ports {
		if c.Ports[i].Name == name {
			c.Ports[i].ContainerPort = port
		}
	}
	c.Args = append(withoutFlag(c.Args, flag), fmt.Sprintf("%s:%d", flag, port))
}

func withoutFlag(args []string, prefix string) []string {
	return slices.DeleteFunc(args, func(arg string) bool { return strings.HasPrefix(arg, prefix) })
}

// underDelve lets the operator stand still at a breakpoint, which a liveness probe or a lease would punish.
func underDelve(pod *corev1.PodSpec) {
	c, entrypoint := &pod.Containers[0], operator.Entrypoint()
	// Delve has no login, so it listens only where port-forward reaches. That connects as another user.
	c.Command = append([]string{
		"dlv", "exec", "--headless", fmt.Sprintf("--listen=127.0.0.1:%d", debugPort), "--only-same-user=false",
		"--accept-multiclient", "--continue", entrypoint[0], "--",
	}, entrypoint[1:]...)
	c.Args, c.LivenessProbe = withoutFlag(c.Args, "--leader-elect"), nil
	// Delve writes its settings, and the root is read-only.
	c.Env = withVariables(c.Env, corev1.EnvVar{Name: "XDG_CONFIG_HOME", Value: "/tmp"})
	c.VolumeMounts = append(c.VolumeMounts, corev1.VolumeMount{Name: "delve", MountPath: "/tmp"})
	pod.Volumes = append(pod.Volumes, corev1.Volume{Name: "delve", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}})
}
