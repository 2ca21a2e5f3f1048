//go:build real

package render

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/agones-operator/agones-olm/pkg/config"
)

var everyValue = flag.Bool("every-value", false, "put line breaks into every value that a template names")

const smuggled = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: smuggled}\n"

func TestNoValueAddsAnObject(t *testing.T) {
	t.Parallel()
	eachVersion(t, func(t *testing.T, a *agones) {
		a.apply(nil)
		const document = "a\n---\n" + smuggled + "spec:\n  x: y"
		const list = "a\nitems: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}]\nrest:\n  x: y"
		path := "agones.ping.udp.loadBalancerIP"
		if a.chart.UnknownValues(with(path, "")) != nil {
			path = "agones.ping.udp.serviceType"
		}
		a.expectRefusal(with(path, document), "the line breaks in "+path)
		a.expectRefusal(with(path, list), "the line breaks in "+path)

		a.apply(with("agones.controller.nodeSelector", map[string]any{"text": document}))
		if a.find("ConfigMap", "smuggled") != nil {
			t.Error("a text that toYaml writes is an object")
		}
		if *everyValue {
			a.tryEveryValue()
		}
	})
}

func (a *agones) tryEveryValue() {
	paths := map[string]bool{}
	for file, text := range a.upstream {
		if strings.HasPrefix(file, "templates/") {
			for _, path := range pathsIn(text, valueInTemplate) {
				paths[path] = true
			}
		}
	}

	refused := 0
	for path := range paths {
		// The second has a document of its own for the rest of the template's object.
		for _, text := range []string{"a\n---\n" + smuggled + "spec:\n  x: y", "a\n---\n" + smuggled + "---\n" + smuggled + "#"} {
			for _, value := range []any{text, []any{text}, map[string]any{text: "a"}} {
				result, err := a.render(with(path, value))
				if err != nil {
					refused += strings.Count(err.Error(), "the line breaks in")
					continue
				}
				for _, o := range result.Objects {
					if o.GetName() == "smuggled" {
						a.t.Errorf("%s adds an object with %q", path, value)
					}
				}
			}
		}
	}
	a.t.Logf("%d values, %d refusals for line breaks", len(paths), refused)
}

func TestFeatureGatesAreChecked(t *testing.T) {
	t.Parallel()
	eachVersion(t, func(t *testing.T, a *agones) {
		for gates, want := range map[string]string{
			"PlayerTracking=yes":               `"PlayerTracking" is set to "yes"`,
			"PlayerTracking":                   `"PlayerTracking" is set to ""`,
			"PlayerTracking=true,Example=true": `is set to "true,Example=true"`,
			"PlayerTracking=true;Example=true": "semicolon",
			"PlayerTracking=true& Example=1":   `no gate " Example"`,
			"playertracking=true":              `no gate "playertracking". It has `,
		} {
			a.expectRefusal(with("agones.featureGates", gates), want)
		}
		a.apply(with("agones.featureGates", "PlayerTracking=True&Example=0"))
	})
}

func TestControllersThatElectALeaderRoll(t *testing.T) {
	t.Parallel()
	eachVersion(t, func(t *testing.T, a *agones) {
		expect := func(values config.Values, rolls bool) {
			t.Helper()
			a.apply(values)
			controller := a.find("Deployment", "agones-controller")
			strategy, _, _ := unstructured.NestedString(controller.Object, "spec", "strategy", "type")
			hasTwoLeaders := rolls && !strings.Contains(fmt.Sprint(controller.Object), "LEADER_ELECTION")
			if (strategy == "RollingUpdate") != rolls || hasTwoLeaders {
				t.Errorf("%v: the strategy is %s", values, strategy)
			}
		}

		expect(nil, a.isAtLeast(33))
		expect(with("agones.controller.replicas", 1), false)
		if a.isAtLeast(52) {
			expect(with("agones.controller.updateStrategy.type", "Recreate"), false)
		}
	})
}
