package operator

import (
	"encoding/json"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/openshift"
)

const (
	metricsPort = 8443
	healthPort  = 8081
)

// Labels select the operator's pods. They must never change: a Deployment's selector is immutable.
func Labels(cfg *config.Config) map[string]string {
	return map[string]string{"app.kubernetes.io/name": cfg.Package}
}

// Deployment returns the spec of the operator's Deployment. It and its ServiceAccount are named after the package.
func Deployment(cfg *config.Config, image string) appsv1.DeploymentSpec {
	return appsv1.DeploymentSpec{
		Replicas: new(int32(1)),
		Selector: &metav1.LabelSelector{MatchLabels: Labels(cfg)},
		// Two versions must never run at once: each would upgrade the release to its own chart.
		Strategy: appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType},
		Template: corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: Labels(cfg)},
			Spec: corev1.PodSpec{
				ServiceAccountName: cfg.Package,
				NodeSelector:       map[string]string{corev1.LabelOSStable: "linux"},
				Containers:         []corev1.Container{container(cfg, image)},
				// No runAsUser: OpenShift assigns one, and elsewhere the image's applies.
				SecurityContext: &corev1.PodSecurityContext{
					RunAsNonRoot:   new(true),
					SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
				},
			},
		},
	}
}

func container(cfg *config.Config, image string) corev1.Container {
	probe := func(path string, period int32) *corev1.Probe {
		return &corev1.Probe{
			ProbeHandler:  corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: path, Port: intstr.FromString("health")}},
			PeriodSeconds: period, TimeoutSeconds: 5, InitialDelaySeconds: 5,
		}
	}
	limit := resource.MustParse(cfg.Operator.MemoryLimit) // the config has checked it
	request := resource.MustParse("128Mi")
	if limit.Cmp(request) < 0 {
		request = limit
	}
	return corev1.Container{
		Name: "manager", Image: image,
		Args: []string{
			"--leader-elect", "--leader-election-id=" + cfg.Package,
			// Two resources must not race to be the one that installs.
			"--max-concurrent-reconciles=1",
			fmt.Sprintf("--metrics-bind-address=:%d", metricsPort), "--metrics-secure", "--metrics-require-rbac",
			fmt.Sprintf("--health-probe-bind-address=:%d", healthPort),
		},
		Env: environment(cfg),
		Ports: []corev1.ContainerPort{
			{Name: "metrics", ContainerPort: metricsPort, Protocol: corev1.ProtocolTCP},
			{Name: "health", ContainerPort: healthPort, Protocol: corev1.ProtocolTCP},
		},
		LivenessProbe: probe("/healthz", 20), ReadinessProbe: probe("/readyz", 10),
		Resources: corev1.ResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("50m"), corev1.ResourceMemory: request},
			Limits:   corev1.ResourceList{corev1.ResourceMemory: limit},
		},
		SecurityContext: &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false), ReadOnlyRootFilesystem: new(true),
			Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		},
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
	}
}

func environment(cfg *config.Config) []corev1.EnvVar {
	env := []corev1.EnvVar{{
		Name:      "WATCH_NAMESPACE",
		ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.namespace"}},
	}}

	if policy := Grants(cfg); len(policy.Grants) > 0 {
		text, _ := json.Marshal(policy) // it holds nothing that JSON cannot
		env = append(env, corev1.EnvVar{Name: openshift.GrantsVariable, Value: string(text)})
	}
	return env
}

// MetricsService exposes the operator's metrics inside the cluster.
func MetricsService(cfg *config.Config) *corev1.Service {
	return &corev1.Service{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Service"},
		ObjectMeta: metav1.ObjectMeta{Name: cfg.Package + "-metrics", Labels: Labels(cfg)},
		Spec: corev1.ServiceSpec{
			Selector: Labels(cfg),
			Ports:    []corev1.ServicePort{{Name: "https", Port: metricsPort, TargetPort: intstr.FromString("metrics"), Protocol: corev1.ProtocolTCP}},
		},
	}
}

// MetricsReader is the role to bind to whoever scrapes the metrics.
func MetricsReader(cfg *config.Config) *rbacv1.ClusterRole {
	return &rbacv1.ClusterRole{
		TypeMeta:   metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: "ClusterRole"},
		ObjectMeta: metav1.ObjectMeta{Name: cfg.Package + "-metrics-reader", Labels: Labels(cfg)},
		Rules:      []rbacv1.PolicyRule{{NonResourceURLs: []string{"/metrics"}, Verbs: []string{"get"}}},
	}
}
