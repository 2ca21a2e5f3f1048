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

var (
	pullPolicies  = []corev1.PullPolicy{corev1.PullAlways, corev1.PullIfNotPresent, corev1.PullNever}
	taintEffects  = []corev1.TaintEffect{corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute}
	resourceNames = []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage}
)

// SetImage takes an image reference.
func (o *Options) SetImage(text string) (err error) {
	o.Image, err = config.ParseImage(text)
	return err
}

// SetPullPolicy takes Always, IfNotPresent or Never.
func (o *Options) SetPullPolicy(text string) error {
	policy := corev1.PullPolicy(text)
	if !slices.Contains(pullPolicies, policy) {
		return errors.New("want Always, IfNotPresent or Never")
	}

	o.PullPolicy = policy
	return nil
}

// AddPullSecret takes a Secret's name.
func (o *Options) AddPullSecret(name string) error {
	if faults := validation.IsDNS1123Subdomain(name); len(faults) > 0 {
		return fmt.Errorf("not the name of a Secret: %s", faults[0])
	}

	if !slices.Contains(o.PullSecrets, name) {
		o.PullSecrets = append(o.PullSecrets, name)
	}
	return nil
}

// AddToleration takes KEY[=VALUE][:EFFECT], as a taint is written.
func (o *Options) AddToleration(text string) error {
	taint, effect, hasEffect := strings.Cut(text, ":")
	if hasEffect && !slices.Contains(taintEffects, corev1.TaintEffect(effect)) {
		return errors.New("the effect must be NoSchedule, PreferNoSchedule or NoExecute")
	}
	key, value, hasValue := strings.Cut(taint, "=")
	if faults := labelFaults(key, value); len(faults) > 0 {
		return fmt.Errorf("want KEY[=VALUE][:EFFECT]: %s", faults[0])
	}

	toleration := corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffect(effect)}
	if hasValue {
		toleration.Operator = corev1.TolerationOpEqual
		toleration.Value = value
	}
	o.Tolerations = append(o.Tolerations, toleration)
	return nil
}

// AddNodeSelector takes KEY=VALUE pairs, joined by commas.
func (o *Options) AddNodeSelector(text string) error {
	for pair := range strings.SplitSeq(text, ",") {
		key, value, found := strings.Cut(pair, "=")
		if !found {
			return errors.New("want KEY=VALUE")
		}
		if faults := labelFaults(key, value); len(faults) > 0 {
			return fmt.Errorf("not a label: %s", faults[0])
		}

		o.NodeSelector = overlaid(o.NodeSelector, map[string]string{key: value})
	}
	return nil
}

func labelFaults(key, value string) []string {
	return slices.Concat(validation.IsQualifiedName(key), validation.IsValidLabelValue(value))
}

// AddResources takes pairs such as limits.memory=1Gi, joined by commas.
func (o *Options) AddResources(text string) error {
	sides := map[string]*corev1.ResourceList{"requests": &o.Resources.Requests, "limits": &o.Resources.Limits}

	for pair := range strings.SplitSeq(text, ",") {
		path, amount, _ := strings.Cut(pair, "=")
		side, name, _ := strings.Cut(path, ".")
		list := sides[side]
		if list == nil || !slices.Contains(resourceNames, corev1.ResourceName(name)) {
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
	if !found {
		return errors.New("want NAME=VALUE")
	}
	if name == watchVariable {
		return errors.New("the operator watches its own namespace, or all with --global")
	}
	if faults := validation.IsEnvVarName(name); len(faults) > 0 {
		return fmt.Errorf("not a variable's name: %s", faults[0])
	}

	o.Env = withVariables(o.Env, corev1.EnvVar{Name: name, Value: value})
	return nil
}
