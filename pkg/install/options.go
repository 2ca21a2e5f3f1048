package install

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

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

func on(option *bool) bool { return option != nil && *option }

func (o Options) setsResources() bool { return len(o.Resources.Requests)+len(o.Resources.Limits) > 0 }

// over fills each option that was not given from the earlier ones.
func (o Options) over(earlier Options) Options {
	o.Image, o.PullPolicy = cmp.Or(o.Image, earlier.Image), cmp.Or(o.PullPolicy, earlier.PullPolicy)
	o.MetricsPort, o.HealthPort = cmp.Or(o.MetricsPort, earlier.MetricsPort), cmp.Or(o.HealthPort, earlier.HealthPort)
	o.Global, o.Monitoring, o.Debug = cmp.Or(o.Global, earlier.Global), cmp.Or(o.Monitoring, earlier.Monitoring), cmp.Or(o.Debug, earlier.Debug)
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

// carriedBy refuses settings that a route has no field for.
func (s Settings) carriedBy(route Route) error {
	var refused []string
	for _, option := range []struct {
		flag   string
		given  bool
		routes []Route
	}{
		{"--operator-image", s.Image != "", []Route{Manifests}},
		{"--image-pull-policy", s.PullPolicy != "", []Route{Manifests}},
		{"--metrics-port", s.MetricsPort != 0, []Route{Manifests}},
		{"--health-port", s.HealthPort != 0, []Route{Manifests}},
		{"--debug", on(s.Debug), []Route{Manifests}},
		{"--pull-secret", len(s.PullSecrets) > 0, []Route{Manifests, OLM}},
		{"--toleration", len(s.Tolerations) > 0, []Route{Manifests, OLM}},
		{"--node-selector", len(s.NodeSelector) > 0, []Route{Manifests, OLM}},
		{"--resources", s.setsResources(), []Route{Manifests, OLM}},
		{"--env", len(s.Env) > 0, []Route{Manifests, OLM}},
		{"--global", on(s.Global), []Route{Manifests, OLM}},
		{"--approval Automatic", s.automatic(), []Route{OLM, OLMv1}},
		{"--service-account", s.ServiceAccount != "", []Route{OLMv1}},
	} {
		if option.given && !slices.Contains(option.routes, route) {
			refused = append(refused, option.flag+" (use --via "+string(option.routes[0])+")")
		}
	}
	if len(refused) > 0 {
		return misusef("--via %s cannot carry %s", route, strings.Join(refused, ", "))
	}
	if s.automatic() && len(s.PullSecrets) > 0 {
		return misusef("--pull-secret cannot go with --approval Automatic: OLM takes it off the operator's ServiceAccount at each upgrade")
	}
	return nil
}

// environment is the variables to lay over the container's own.
func (o Options) environment() []corev1.EnvVar {
	if on(o.Global) {
		return append(slices.Clone(o.Env), corev1.EnvVar{Name: watchVariable})
	}
	return slices.Clone(o.Env)
}

func (o Options) pullSecrets() (references []corev1.LocalObjectReference) {
	for _, name := range o.PullSecrets {
		references = append(references, corev1.LocalObjectReference{Name: name})
	}
	return references
}

func overlaid[M ~map[K]V, K comparable, V any](under, over M) M {
	merged := M{}
	maps.Copy(merged, under)
	maps.Copy(merged, over)
	return merged
}
