package check_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/check"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/test/fixture"
)

// generate makes a release of a chart under the sample's config, with any changes to that.
func generate(t *testing.T, upstream fixture.Chart, changes ...func(*config.Config)) *check.Release {
	t.Helper()
	cfg, err := config.Load(t.TempDir(), "sample")
	fixture.Must(t, err)
	for _, change := range changes {
		change(cfg)
	}
	v, err := version.Parse(upstream.Version)
	fixture.Must(t, err)
	adapted, err := chart.Adapt(upstream.Files, v, cfg)
	fixture.Must(t, err)
	analysis, err := chart.Analyze(adapted, v, cfg)
	fixture.Must(t, err)
	crds, err := chart.CRDs(upstream.Files, cfg)
	fixture.Must(t, err)
	b, err := bundle.New(bundle.Input{Config: cfg, Version: v, Analysis: analysis, CRDs: crds, OperatorImage: "example.com/operator:" + v.Tag()})
	fixture.Must(t, err)
	return &check.Release{Dir: "bundle", Archive: "chart.tgz", Config: cfg, Analysis: analysis, Bundle: b}
}

// published keeps of a release what a registry has: the bundle's files.
func published(t *testing.T, r *check.Release) *check.Release {
	t.Helper()
	b, err := bundle.Read(r.Bundle.Files)
	fixture.Must(t, err)
	return &check.Release{Dir: r.Dir, Bundle: b}
}

func errorsOf(report check.Report) string {
	var lines []string
	for _, f := range report.Findings {
		if f.Severity == check.Error {
			lines = append(lines, f.Rule+": "+f.Message)
		}
	}
	return strings.Join(lines, "\n")
}

func TestEdgeFromAPublishedBundle(t *testing.T) {
	checker, err := check.New(check.Options{})
	fixture.Must(t, err)
	last := fixture.Sample(t, "1.2.0")
	next := last.As("1.3.0")
	from := published(t, generate(t, last))
	const apiWas = ", but was Sample (samples.charts.example.com, v1alpha1) in sample-operator.v1.2.0"
	for name, c := range map[string]struct {
		to   *check.Release
		want string
	}{
		"nothing changes": {generate(t, next), ""},
		"group": {
			generate(t, next, func(cfg *config.Config) { cfg.API.Group = "other.example.com" }),
			"api-fixed: the operator's API is Sample (samples.other.example.com, v1alpha1)" + apiWas,
		},
		"kind": {
			generate(t, next, func(cfg *config.Config) { cfg.API.Kind = "Example" }),
			"api-fixed: the operator's API is Example (samples.charts.example.com, v1alpha1)" + apiWas,
		},
		"version": {
			generate(t, next, func(cfg *config.Config) { cfg.API.Version = "v1" }),
			"api-fixed: the operator's API is Sample (samples.charts.example.com, v1)" + apiWas,
		},
		"a CRD of the chart": {generate(t, next.Edited(t, "templates/crds/lobby.yaml", "name: lobbies.", "name: halls.")), ""},
		"the Deployment": {
			generate(t, next, func(cfg *config.Config) { cfg.Package = "other" }),
			"selectors-fixed: the Deployment sample-operator of sample-operator.v1.2.0 is renamed, or has another selector",
		},
		"a kind is dropped": {
			generate(t, next.With("templates/budget.yaml", "")),
			"rbac-covers-chart: an upgrade from sample-operator.v1.2.0 must remove its PodDisruptionBudget, " +
				"but the operator may not get poddisruptionbudgets in policy",
		},
	} {
		for _, to := range []*check.Release{c.to, published(t, c.to)} {
			if got := errorsOf(checker.Edge(from, to)); got != c.want {
				t.Errorf("%s: got %q, want %q", name, got, c.want)
			}
		}
	}
}

func TestEdgeAndReleaseAgree(t *testing.T) {
	checker, err := check.New(check.Options{})
	fixture.Must(t, err)
	last := fixture.Sample(t, "1.2.0")
	next := last.As("1.3.0").With("templates/budget.yaml", "").Edited(t, "templates/server.yaml", "matchLabels: {", "matchLabels: {tier: a, ")
	to := generate(t, next, func(cfg *config.Config) { cfg.API.Group = "other.example.com" })
	to.Previous = generate(t, last)

	edge := checker.Edge(to.Previous, to)
	if want := []string{"rbac-covers-chart", "selectors-fixed", "api-fixed", "crd-upgrade"}; !slices.Equal(edge.Rules(), want) {
		t.Errorf("ran %v, want %v", edge.Rules(), want)
	}
	if release := checker.Release(to); len(edge.Findings) != 4 || !slices.Equal(edge.Findings, release.Findings) {
		t.Errorf("want the same four findings from both:\n%v\n%v", edge.Findings, release.Findings)
	}
}
