package install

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
	// Key is the public key, in PEM, that must have signed what is installed.
	Key string `json:"key,omitempty"`
	Options
}

// inherit fills each setting that was not given from the earlier ones.
func (s Settings) inherit(earlier Settings) Settings {
	return Settings{
		Registry:       cmp.Or(s.Registry, earlier.Registry),
		Channel:        cmp.Or(s.Channel, earlier.Channel),
		Approval:       cmp.Or(s.Approval, earlier.Approval),
		ClusterType:    cmp.Or(s.ClusterType, earlier.ClusterType),
		ServiceAccount: cmp.Or(s.ServiceAccount, earlier.ServiceAccount),
		Key:            cmp.Or(s.Key, earlier.Key),
		Options:        s.Options.inherit(earlier.Options),
	}
}

// isAutomatic reports whether OLM is to upgrade by itself.
func (s Settings) isAutomatic() bool {
	return s.Approval == v1alpha1.ApprovalAutomatic
}

// checkSupported refuses settings that a method has no field for.
func (s Settings) checkSupported(method Method) error {
	var refused []string
	for _, setting := range []struct {
		flag    string
		given   bool
		methods []Method
	}{
		{"--operator-image", s.Image != "", []Method{Manifests}},
		{"--image-pull-policy", s.PullPolicy != "", []Method{Manifests}},
		{"--metrics-port", s.MetricsPort != 0, []Method{Manifests}},
		{"--health-port", s.HealthPort != 0, []Method{Manifests}},
		{"--debug", isOn(s.Debug), []Method{Manifests}},
		{"--pull-secret", len(s.PullSecrets) > 0, []Method{Manifests, OLM}},
		{"--toleration", len(s.Tolerations) > 0, []Method{Manifests, OLM}},
		{"--node-selector", len(s.NodeSelector) > 0, []Method{Manifests, OLM}},
		{"--resources", s.setsResources(), []Method{Manifests, OLM}},
		{"--env", len(s.Env) > 0, []Method{Manifests, OLM}},
		{"--global", isOn(s.Global), []Method{Manifests, OLM}},
		{"--approval Automatic", s.isAutomatic(), []Method{OLM, OLMv1}},
		{"--service-account", s.ServiceAccount != "", []Method{OLMv1}},
	} {
		if setting.given && !slices.Contains(setting.methods, method) {
			refused = append(refused, fmt.Sprintf("%s (use --via %s)", setting.flag, setting.methods[0]))
		}
	}
	if len(refused) > 0 {
		return usageErrorf("--via %s cannot carry %s", method, strings.Join(refused, ", "))
	}

	if s.isAutomatic() && len(s.PullSecrets) > 0 {
		return usageErrorf("--pull-secret cannot go with --approval Automatic: " +
			"OLM takes it off the operator's ServiceAccount at each upgrade")
	}
	return nil
}
