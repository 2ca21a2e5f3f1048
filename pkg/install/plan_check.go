package install

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/version"
)

func checkSettings(r Request) error {
	if err := r.checkSupported(r.Method); err != nil {
		return err
	}

	if r.WaivePreflight != nil && r.Method != OLMv1 {
		return usageErrorf("--waive-preflight is for --via olmv1; --via %s has no such check", r.Method)
	}

	defaultImage := r.Image == "" && r.Config.Operator.BaseImage == ""
	if isOn(r.Debug) && defaultImage {
		return usageErrorf("--debug needs an image that has dlv on its PATH: name one with --operator-image")
	}
	return nil
}

// checkRegistry refuses a plan that would have the cluster pull from a registry that does not exist.
func (p plan) checkRegistry() error {
	pulls := p.Settings.Image == "" && p.Settings.PullPolicy != corev1.PullNever
	if pulls && !p.Available.IsPublished() && p.Config.Registry == config.NoRegistry {
		return config.ErrNoRegistry
	}
	return nil
}

// checkTarget refuses a version at which the method would not stop.
func checkTarget(r Request, target version.Version, channel graph.Channel) error {
	newest := newestIn(channel)
	if r.isAutomatic() && target != newest {
		return usageErrorf("with --approval Automatic, OLM would not stop at %s: channel %s goes on to %s",
			target, channel.Name, newest)
	}

	if r.Method != OLMv1 {
		return nil
	}
	for _, v := range slices.Backward(versionsIn(channel)) {
		if v.Upstream() == target.Upstream() && v.Release > target.Release {
			return usageErrorf("OLM v1 always takes a version's newest rebuild: give --version %s", v)
		}
	}
	return nil
}

// checkSpec holds the spec to the types of the CRD, which on a first install the server does not have yet.
func checkSpec(cfg *config.Config, spec config.Values) error {
	var errs []error
	for _, field := range operator.Fields(cfg) {
		value, _ := spec.Get(field.Path)
		if value == nil {
			continue
		}

		if !hasType(value, field.Type) {
			errs = append(errs, usageErrorf("the value %s is %s, and must be of type %s", field.Path, shown(value), field.Type))
		} else if breaksPattern(value, field.Pattern) {
			errs = append(errs, usageErrorf("the value %s is %q, which does not match %s", field.Path, value, field.Pattern))
		}
	}
	return errors.Join(errs...)
}

// shown quotes text, so that the text "3" is not taken for the number.
func shown(value any) string {
	if text, isText := value.(string); isText {
		return strconv.Quote(text)
	}
	return fmt.Sprint(value)
}

// hasType takes a type as the config's api.fields name it.
func hasType(value any, name string) bool {
	switch value.(type) {
	case map[string]any:
		return name == "object"
	case []any:
		return name == "strings"
	case bool:
		return name == "boolean"
	case int64:
		return name == "integer"
	case string:
		return name == "string"
	default:
		return false
	}
}

// breaksPattern leaves a pattern that Go cannot read for the server to judge.
func breaksPattern(value any, pattern string) bool {
	text, isText := value.(string)
	if !isText {
		return false
	}

	matches, err := regexp.MatchString(pattern, text)
	return err == nil && !matches
}
