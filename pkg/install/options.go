package install

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// watchVariable names the namespace that the operator watches. Empty, it means all of them.
const watchVariable = "WATCH_NAMESPACE"

// Options change how the operator runs. An empty one was not given.
type Options struct {
	Image        string                      `json:"image,omitempty"`
	PullPolicy   corev1.PullPolicy           `json:"pullPolicy,omitempty"`
	PullSecrets  []string                    `json:"pullSecrets,omitempty"`
	Tolerations  []corev1.Toleration         `json:"tolerations,omitempty"`
	NodeSelector map[string]string           `json:"nodeSelector,omitempty"`
	Resources    corev1.ResourceRequirements `json:"resources,omitzero"`
	Env          []corev1.EnvVar             `json:"env,omitempty"`
	MetricsPort  int32                       `json:"metricsPort,omitempty"`
	HealthPort   int32                       `json:"healthPort,omitempty"`
	Global       *bool                       `json:"global,omitempty"`
	Monitoring   *bool                       `json:"monitoring,omitempty"`
	Debug        *bool                       `json:"debug,omitempty"`
}

func (o Options) inherit(earlier Options) Options {
	o.Image = cmp.Or(o.Image, earlier.Image)
	o.PullPolicy = cmp.Or(o.PullPolicy, earlier.PullPolicy)
	o.MetricsPort = cmp.Or(o.MetricsPort, earlier.MetricsPort)
	o.HealthPort = cmp.Or(o.HealthPort, earlier.HealthPort)
	o.Global = cmp.Or(o.Global, earlier.Global)
	o.Monitoring = cmp.Or(o.Monitoring, earlier.Monitoring)
	o.Debug = cmp.Or(o.Debug, earlier.Debug)

	if len(o.PullSecrets) == 0 {
		o.PullSecrets = earlier.PullSecrets
	}
	if len(o.Tolerations) == 0 {
		o.Tolerations = earlier.Tolerations
	}
	if len(o.NodeSelector) == 0 {
		o.NodeSelector = earlier.NodeSelector
	}
	if len(o.Env) == 0 {
		o.Env = earlier.Env
	}
	if !o.setsResources() {
		o.Resources = earlier.Resources
	}
	return o
}

// isOn reports whether a switch was given as true.
func isOn(option *bool) bool {
	return option != nil && *option
}

// setsResources reports whether any request or limit was given.
func (o Options) setsResources() bool {
	return len(o.Resources.Requests) > 0 || len(o.Resources.Limits) > 0
}

// environment returns the variables to lay over the container's own.
func (o Options) environment() []corev1.EnvVar {
	env := slices.Clone(o.Env)
	if isOn(o.Global) {
		env = append(env, corev1.EnvVar{Name: watchVariable, Value: ""})
	}
	return env
}

// pullSecretRefs returns that option as a pod or a ServiceAccount takes it.
func (o Options) pullSecretRefs() []corev1.LocalObjectReference {
	var references []corev1.LocalObjectReference
	for _, name := range o.PullSecrets {
		references = append(references, corev1.LocalObjectReference{Name: name})
	}
	return references
}

// withVariables replaces by name, because server-side apply refuses a list that has a name twice.
func withVariables(env []corev1.EnvVar, more ...corev1.EnvVar) []corev1.EnvVar {
	for _, variable := range more {
		env = slices.DeleteFunc(env, func(e corev1.EnvVar) bool { return e.Name == variable.Name })
		env = append(env, variable)
	}
	return env
}

func overlaid[M ~map[K]V, K comparable, V any](under, over M) M {
	merged := M{}
	maps.Copy(merged, under)
	maps.Copy(merged, over)
	return merged
}
