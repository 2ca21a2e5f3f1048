package request

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
)

// Settings are kept on the cluster, so that an upgrade need not repeat them.
type Settings struct {
	Registry    string            `json:"registry,omitempty"`
	Channel     string            `json:"channel,omitempty"`
	Approval    v1alpha1.Approval `json:"approval,omitempty"`
	ClusterType ClusterType       `json:"clusterType,omitempty"`
	// ServiceAccount is the one with which OLM v1 installs, up to its 1.10.
	ServiceAccount string `json:"serviceAccount,omitempty"`
	Options
}

// Inherit fills each setting that was not given from the earlier ones.
func Inherit(given, earlier Settings) Settings {
	return Settings{
		Registry:       cmp.Or(given.Registry, earlier.Registry),
		Channel:        cmp.Or(given.Channel, earlier.Channel),
		Approval:       cmp.Or(given.Approval, earlier.Approval),
		ClusterType:    cmp.Or(given.ClusterType, earlier.ClusterType),
		ServiceAccount: cmp.Or(given.ServiceAccount, earlier.ServiceAccount),
		Options:        given.inherit(earlier.Options),
	}
}

// Automatic reports whether OLM is to upgrade by itself.
func Automatic(s Settings) bool {
	return s.Approval == v1alpha1.ApprovalAutomatic
}

// CheckCarried refuses settings that a route has no field for.
func CheckCarried(s Settings, route Route) error {
	var refused []string
	for _, setting := range []struct {
		flag   string
		given  bool
		routes []Route
	}{
		{"--operator-image", s.Image != "", []Route{Manifests}},
		{"--image-pull-policy", s.PullPolicy != "", []Route{Manifests}},
		{"--metrics-port", s.MetricsPort != 0, []Route{Manifests}},
		{"--health-port", s.HealthPort != 0, []Route{Manifests}},
		{"--debug", On(s.Debug), []Route{Manifests}},
		{"--pull-secret", len(s.PullSecrets) > 0, []Route{Manifests, OLM}},
		{"--toleration", len(s.Tolerations) > 0, []Route{Manifests, OLM}},
		{"--node-selector", len(s.NodeSelector) > 0, []Route{Manifests, OLM}},
		{"--resources", SetsResources(s.Options), []Route{Manifests, OLM}},
		{"--env", len(s.Env) > 0, []Route{Manifests, OLM}},
		{"--global", On(s.Global), []Route{Manifests, OLM}},
		{"--approval Automatic", Automatic(s), []Route{OLM, OLMv1}},
		{"--service-account", s.ServiceAccount != "", []Route{OLMv1}},
	} {
		if setting.given && !slices.Contains(setting.routes, route) {
			refused = append(refused, fmt.Sprintf("%s (use --via %s)", setting.flag, setting.routes[0]))
		}
	}
	if len(refused) > 0 {
		return Misusef("--via %s cannot carry %s", route, strings.Join(refused, ", "))
	}

	if Automatic(s) && len(s.PullSecrets) > 0 {
		return Misusef("--pull-secret cannot go with --approval Automatic: " +
			"OLM takes it off the operator's ServiceAccount at each upgrade")
	}
	return nil
}
