package install

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/agones-operator/agones-olm/pkg/config"
)

// Each of these methods takes one option as it was typed. They refuse what the API server would refuse only later,
// when part of the install is in place.

func faults(what string, found ...[]string) error {
	if all := slices.Concat(found...); len(all) > 0 {
		return fmt.Errorf("%s: %s", what, all[0])
	}
	return nil
}

// SetImage takes an image reference.
func (o *Options) SetImage(text string) (err error) {
	o.Image, err = config.ParseImage(text)
	return err
}

// SetPullPolicy takes Always, IfNotPresent or Never.
func (o *Options) SetPullPolicy(text string) error {
	if o.PullPolicy = corev1.PullPolicy(text); !slices.Contains([]corev1.PullPolicy{corev1.PullAlways, corev1.PullIfNotPresent, corev1.PullNever}, o.PullPolicy) {
		return errors.New("want Always, IfNotPresent or Never")
	}
	return nil
}

// AddPullSecret takes a Secret's name.
func (o *Options) AddPullSecret(name string) error {
	if !slices.Contains(o.PullSecrets, name) {
		o.PullSecrets = append(o.PullSecrets, name)
	}
	return faults("not the name of a Secret", validation.IsDNS1123Subdomain(name))
}

// AddToleration takes KEY[=VALUE][:EFFECT], as a taint is written.
func (o *Options) AddToleration(text string) error {
	taint, effect, hasEffect := strings.Cut(text, ":")
	key, value, hasValue := strings.Cut(taint, "=")
	toleration := corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Value: value, Effect: corev1.TaintEffect(effect)}
	if hasValue {
		toleration.Operator = corev1.TolerationOpEqual
	}
	if hasEffect && !slices.Contains([]corev1.TaintEffect{corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute}, toleration.Effect) {
		return errors.New("the effect must be NoSchedule, PreferNoSchedule or NoExecute")
	}
	o.Tolerations = append(o.Tolerations, toleration)
	return faults("want KEY[=VALUE][:EFFECT]", validation.IsQualifiedName(key), validation.IsValidLabelValue(value))
}

// AddNodeSelector takes KEY=VALUE pairs, joined by commas.
func (o *Options) AddNodeSelector(text string) error {
	for pair := range strings.SplitSeq(text, ",") {
		key, value, found := strings.Cut(pair, "=")
		if !found {
			return errors.New("want KEY=VALUE")
		}
		if err := faults("not a label", validation.IsQualifiedName(key), validation.IsValidLabelValue(value)); err != nil {
			return err
		}
		o.NodeSelector = overlaid(o.NodeSelector, map[string]string{key: value})
	}
	return nil
}

// AddResources takes pairs such as limits.memory=1Gi, joined by commas.
func (o *Options) AddResources(text string) error {
	for pair := range strings.SplitSeq(text, ",") {
		path, amount, _ := strings.Cut(pair, "=")
		side, name, _ := strings.Cut(path, ".")
		list := map[string]*corev1.ResourceList{"requests": &o.Resources.Requests, "limits": &o.Resources.Limits}[side]
		if list == nil || !slices.Contains([]string{"cpu", "memory", "ephemeral-storage"}, name) {
			return fmt.Errorf("%q must be requests or limits, a dot, and cpu, memory or ephemeral-storage", path)
		}
		quantity, err := resource.ParseQuantity(amount)
		if err != nil || quantity.Sign() < 0 {
			return fmt.Errorf("%q is not an amount such as 500m or 1Gi", amount)
		}
		*list = overlaid(*list, corev1.ResourceList{corev1.ResourceName(name): quantity})
	}
	return nil
}

// AddEnv takes NAME=VALUE.
func (o *Options) AddEnv(text string) error {
	name, value, found := strings.Cut(text, "=")
	switch {
	case !found:
		return errors.New("want NAME=VALUE")
	case name == watchVariable:
		return errors.New("the operator watches its own namespace, or all with --global")
	}
	o.Env = withVariables(o.Env, corev1.EnvVar{Name: name, Value: value})
	return faults("not a variable's name", validation.IsEnvVarName(name))
}

// withVariables replaces by name, because server-side apply refuses a list that has a name twice.
func withVariables(env []corev1.EnvVar, more ...corev1.EnvVar) []corev1.EnvVar {
	for _, variable := range more {
		env = append(slices.DeleteFunc(env, func(e corev1.EnvVar) bool { return e.Name == variable.Name }), variable)
	}
	return env
}
