//go:build real

package render

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/charttree"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/render"
	"github.com/agones-operator/agones-olm/test/data"
	"github.com/agones-operator/agones-olm/test/fixture"
)

var (
	valueInTemplate = regexp.MustCompile(`\.Values\.([\w.]*\w)`)
	// valueInTable is in the first column, or is a heading of the kind that cert-manager's README has.
	valueInTable  = regexp.MustCompile("(?m)^(?:\\| *`?|#### \\*\\*)([a-z]\\w*(?:\\.\\w+)*)(?:`? *\\||\\*\\*)")
	valueInManual = regexp.MustCompile("`((?:agones|gameservers|operator|allocationEndpoint)(?:\\.\\w+)+)[`:]")
)

func pathsIn(text []byte, pattern *regexp.Regexp) []string {
	var paths []string
	for _, match := range pattern.FindAllSubmatch(text, -1) {
		paths = append(paths, string(match[1]))
	}
	return paths
}

// expectUpstreamsValues passes the defaults, and each path that a template spells out.
func expectUpstreamsValues(t *testing.T, c *render.Chart, upstream fileset.Set) {
	t.Helper()
	wanted := []config.Values{parse(t, string(upstream["values.yaml"]))}
	for file, text := range upstream {
		if strings.HasPrefix(file, "templates/") {
			for _, path := range pathsIn(text, valueInTemplate) {
				wanted = append(wanted, with(path, "x"))
			}
		}
	}

	for _, values := range wanted {
		if unknown := c.UnknownValues(values); unknown != nil {
			t.Error(unknown)
		}
	}
}

// expectUnread passes a value that is refused only if no template of that version has its key.
func expectUnread(t *testing.T, c *render.Chart, upstream fileset.Set, values config.Values) {
	t.Helper()
	for _, unknown := range c.UnknownValues(values) {
		keys := strings.Split(unknown.Path, ".")
		read := regexp.MustCompile(`\.` + regexp.QuoteMeta(strings.Join(keys[max(0, len(keys)-3):], ".")) + `\b[^}\n]*}}`)
		for file, text := range upstream {
			if strings.HasPrefix(file, "templates/") && read.Match(text) {
				t.Errorf("%s But %s reads it.", unknown, file)
			}
		}
		t.Log(unknown)
	}
}

func TestAgonesValues(t *testing.T) {
	t.Parallel()
	eachVersion(t, func(t *testing.T, a *agones) {
		expectUpstreamsValues(t, a.chart, a.upstream)

		// A profile spans versions that lack some of its values.
		profiles, err := chart.Profiles(a.upstream, a.version, a.cfg)
		fixture.Must(t, err)
		for _, profile := range profiles {
			expectUnread(t, a.chart, a.upstream, profile.Values)
		}

		slips := parse(t, `{gameServers: {namespaces: [games]}, agones: {allocator: {replica: 1, resources: {any: thing}}}}`)
		want := "[The chart has no value agones.allocator.replica. Did you mean agones.allocator.replicas? " +
			"The chart has no value gameServers. Did you mean gameservers?]"
		if got := fmt.Sprint(a.chart.UnknownValues(slips)); got != want {
			t.Errorf("got %s", got)
		}

		unknown := a.chart.UnknownValues(with("agones.allocator.service.loadBalancerSourceRange", []any{"10.0.0.0/8"}))
		lacksHint := a.isAtLeast(18) && !strings.HasSuffix(fmt.Sprint(unknown), "service.loadBalancerSourceRanges?]")
		if len(unknown) != 1 || lacksHint {
			t.Errorf("got %v", unknown)
		}
	})
}

func TestTheValuesThatWeNameExist(t *testing.T) {
	t.Parallel()
	a := newAgones(t, newest)
	var paths []string
	for _, field := range a.cfg.API.Fields {
		paths = append(paths, field.Path)
	}
	for _, page := range []string{"operator", "certificates", "takeover", "allocation-endpoint", "install"} {
		text := fixture.ReadFile(t, filepath.Join(data.Checkout(), "docs", page+".md"))
		paths = append(paths, pathsIn([]byte(text), valueInManual)...)
	}

	for _, path := range paths {
		if unknown := a.chart.UnknownValues(with(path, "x")); unknown != nil && !strings.Contains(path, ".dev") {
			t.Error(unknown)
		}
	}
}

func TestOtherChartsValues(t *testing.T) {
	t.Parallel()
	for name, v := range map[string]string{
		"cert-manager": "v1.21.1", "external-secrets": "2.9.0", "keda": "2.20.2", "kueue": "0.19.2", "metrics-server": "3.13.1", "podinfo": "6.14.1",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			upstream, err := charttree.Unpack(unpack(t, data.OtherCharts, name, v))
			fixture.Must(t, err)
			c, err := render.Load(upstream)
			fixture.Must(t, err)

			expectUpstreamsValues(t, c, upstream)
			for _, path := range pathsIn(upstream["README.md"], valueInTable) {
				expectUnread(t, c, upstream, with(path, "x"))
			}
			if unknown := c.UnknownValues(with("Tolerations", "x")); len(unknown) != 1 || !strings.HasSuffix(unknown[0].Nearest, "tolerations") {
				t.Errorf("a slip gives %v", unknown)
			}
		})
	}
}
