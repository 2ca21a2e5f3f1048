package plan

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/internal/route/request"
	"github.com/agones-operator/agones-olm/pkg/offer"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/version"
)

func checkSettings(r request.Request) error {
	if err := request.CheckCarried(r.Settings, r.Route); err != nil {
		return err
	}

	if r.WaivePreflight != nil && r.Route != request.OLMv1 {
		return request.Misusef("--waive-preflight is for --via olmv1; --via %s has no such check", r.Route)
	}

	defaultImage := r.Image == "" && r.Config.Operator.BaseImage == ""
	if request.On(r.Debug) && defaultImage {
		return request.Misusef("--debug needs an image that has dlv on its PATH: name one with --operator-image")
	}
	return nil
}

// CheckRegistry refuses a plan that would have the cluster pull from a registry that nobody has asked for.
func (p Plan) CheckRegistry() error {
	pulls := p.Settings.Image == "" && p.Settings.PullPolicy != corev1.PullNever
	if pulls && !offer.Published(p.Offer) && p.Config.Registry == offer.ForeignRegistry {
		return fmt.Errorf("the cluster would pull from %s, which belongs to another project. "+
			"Give --registry, or set registry in the config", offer.ForeignRegistry)
	}
	return nil
}

// checkTarget refuses a version at which the route would not stop.
func checkTarget(r request.Request, target version.Version, channel graph.Channel) error {
	newest := offer.Newest(channel)
	if request.Automatic(r.Settings) && target != newest {
		return request.Misusef("with --approval Automatic, OLM would not stop at %s: channel %s goes on to %s",
			target, channel.Name, newest)
	}

	if r.Route != request.OLMv1 {
		return nil
	}
	for _, v := range slices.Backward(offer.Versions(channel)) {
		if v.Upstream() == target.Upstream() && v.Release > target.Release {
			return request.Misusef("OLM v1 always takes a version's newest rebuild: give --version %s", v)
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
			errs = append(errs, request.Misusef("the value %s is %s, and must be of type %s", field.Path, shown(value), field.Type))
		} else if breaksPattern(value, field.Pattern) {
			errs = append(errs, request.Misusef("the value %s is %q, which does not match %s", field.Path, value, field.Pattern))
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
