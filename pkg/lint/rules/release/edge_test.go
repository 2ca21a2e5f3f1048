package release_test

import (
	"slices"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/rules/release"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func generate(t *testing.T, upstream fixture.Chart, changes ...func(*config.Config)) *release.Release {
	t.Helper()
	return linttest.Release(t, upstream.Version, upstream.Files, changes...)
}

// published keeps of a release what a registry has: the bundle's files.
func published(t *testing.T, r *release.Release) *release.Release {
	t.Helper()
	b, err := bundle.Read(r.Bundle.Files)
	fixture.Must(t, err)
	return &release.Release{Dir: r.Dir, Bundle: b}
}

func TestEdgeFromAPublishedBundle(t *testing.T) {
	checker := linttest.Checker(t)
	last := fixture.Sample(t, "1.2.0")
	next := last.As("1.3.0")
	from := published(t, generate(t, last))
	const apiWas = ", but was Sample (samples.charts.example.com, v1alpha1) in sample-operator.v1.2.0"
	for name, c := range map[string]struct {
		to   *release.Release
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
		t.Run(name, func(t *testing.T) {
			for _, to := range []*release.Release{c.to, published(t, c.to)} {
				linttest.ExpectErrors(t, checker.Run(release.Edge{From: from, To: to}).Findings, c.want)
			}
		})
	}
}

func TestEdgeAndReleaseAgree(t *testing.T) {
	checker := linttest.Checker(t)
	last := fixture.Sample(t, "1.2.0")
	next := last.As("1.3.0").
		With("templates/budget.yaml", "").
		Edited(t, "templates/server.yaml", "matchLabels: {", "matchLabels: {tier: a, ")
	to := generate(t, next, func(cfg *config.Config) { cfg.API.Group = "other.example.com" })
	to.Previous = generate(t, last)

	edge := checker.Run(release.Edge{From: to.Previous, To: to})
	if want := []string{"rbac-covers-chart", "selectors-fixed", "secrets-kept", "api-fixed", "crd-upgrade"}; !slices.Equal(edge.Rules(), want) {
		t.Errorf("ran %v, want %v", edge.Rules(), want)
	}

	whole := checker.Run(release.Version{Release: to})
	if len(edge.Findings) != 4 || !slices.Equal(edge.Findings, whole.Findings) {
		t.Errorf("want the same four findings from both:\n%v\n%v", edge.Findings, whole.Findings)
	}
}

func TestAMovedPasswordWarns(t *testing.T) {
	withPassword := func(version, key string) *release.Release {
		secret := "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData:\n  " + key + ": {{ randAlpha 9 }}\n"
		return generate(t, fixture.Sample(t, "1.2.0").As(version).With("templates/login.yaml", secret),
			func(cfg *config.Config) { cfg.Adapt.Generated = []string{"login.yaml"} })
	}
	from := withPassword("1.2.0", "password")

	for key, want := range map[string]int{"password": 0, "adminPassword": 1} {
		found := linttest.Checker(t).Run(release.Edge{From: from, To: withPassword("1.3.0", key)}).Findings
		others := slices.ContainsFunc(found, func(f finding.Finding) bool { return f.Rule != "secrets-kept" })
		if len(found) != want || others {
			t.Errorf("under the key %s: %v", key, found)
		}
	}
}
