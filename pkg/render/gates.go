package render

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// FeatureGates is a value that the chart's programs parse as a URL's query. They do not start if it is wrong.
type FeatureGates struct {
	Path string `json:"path"`
	// Names is empty if nobody knows the gates of this version.
	Names []string `json:"names,omitempty"`
}

func (g FeatureGates) check(values map[string]any) error {
	given, _, _ := unstructured.NestedFieldNoCopy(values, strings.Split(g.Path, ".")...)
	if g.Path == "" || !isSet(given) {
		return nil
	}

	const form = "Write NAME=true or NAME=false, joined by &"
	gates, err := url.ParseQuery(fmt.Sprint(given))
	if err != nil {
		return fmt.Errorf("%s: %w. %s", g.Path, err, form)
	}
	for _, name := range slices.Sorted(maps.Keys(gates)) {
		if len(g.Names) > 0 && !slices.Contains(g.Names, name) {
			return fmt.Errorf("%s: this version has no gate %q. It has %s", g.Path, name, strings.Join(g.Names, ", "))
		}
		if _, err := strconv.ParseBool(gates.Get(name)); err != nil {
			return fmt.Errorf("%s: %q is set to %q. %s", g.Path, name, gates.Get(name), form)
		}
	}
	return nil
}
