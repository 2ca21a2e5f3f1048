package rules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/rules"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func generate(t *testing.T, upstream fixture.Chart, changes ...func(*config.Config)) *rules.Release {
	t.Helper()
	return linttest.Release(t, upstream.Version, upstream.Files, changes...)
}

// published keeps of a release what a registry has: the bundle's files.
func published(t *testing.T, r *rules.Release) *rules.Release {
	t.Helper()
	b, err := bundle.Read(r.Bundle.Files)
	fixture.Must(t, err)
	return &rules.Release{Dir: r.Dir, Bundle: b}
}

func summary(r *rules.Release) *bundle.Summary { return r.Bundle.Summary(r.Dir, r.Archive, r.Analysis) }

func checkEdge(t *testing.T, from, to *rules.Release) lint.Report {
	t.Helper()
	reports, err := linttest.Checker(t).Edges(t.Context(), []lint.Edge{{From: summary(from), To: summary(to)}})
	fixture.Must(t, err)
	return reports[0]
}

func TestEdgeFromAPublishedBundle(t *testing.T) {
	last := fixture.Sample(t, "1.2.0")
	next := last.As("1.3.0")
	from := published(t, generate(t, last))
	const apiWas = ", but was Sample (samples.charts.example.com, v1alpha1) in sample-operator.v1.2.0"
	for name, c := range map[string]struct {
		to   *rules.Release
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
			for _, to := range []*rules.Release{c.to, published(t, c.to)} {
				linttest.ExpectErrors(t, checkEdge(t, from, to).Findings, c.want)
			}
		})
	}
}

func TestAnEdgeRunsOnlyTheRulesAboutUpgrades(t *testing.T) {
	last := fixture.Sample(t, "1.2.0")
	next := last.As("1.3.0").
		With("templates/budget.yaml", "").
		Edited(t, "templates/server.yaml", "matchLabels: {", "matchLabels: {tier: a, ")
	to := generate(t, next, func(cfg *config.Config) { cfg.API.Group = "other.example.com" })

	edge := checkEdge(t, generate(t, last), to)
	if want := []string{"rbac-covers-chart", "selectors-fixed", "fields-fixed", "secrets-kept", "api-fixed", "crd-upgrade"}; !slices.Equal(edge.Rules(), want) {
		t.Errorf("ran %v, want %v", edge.Rules(), want)
	}

	if len(edge.Findings) != 4 {
		t.Errorf("want four findings, got %v", edge.Findings)
	}
}

func TestTheRemedyForADroppedKindWorks(t *testing.T) {
	last := fixture.Sample(t, "1.2.0")
	next := last.As("1.3.0").With("templates/budget.yaml", "")

	found := checkEdge(t, generate(t, last), generate(t, next)).Findings
	if len(found) != 1 || !strings.Contains(found[0].Remedy, "`{resource: poddisruptionbudgets.policy}` to `operator.removes`") {
		t.Errorf("without the remedy: %v", found)
	}
	remedied := generate(t, next, func(cfg *config.Config) {
		cfg.Operator.Removes = []config.Removal{{Resource: "poddisruptionbudgets.policy"}}
	})
	linttest.ExpectErrors(t, checkEdge(t, generate(t, last), remedied).Findings, "")
}

func TestAnImmutableFieldMayNotChange(t *testing.T) {
	const (
		claims = "{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {volumeClaimTemplates: [{metadata: {labels: {v: '{{ .Chart.Version }}'}}}]}}"
		job    = "{apiVersion: batch/v1, kind: Job, metadata: {name: %s}, spec: {%s template: {metadata: {labels: {v: '{{ .Chart.Version }}'}}}}}"
		secret = `{apiVersion: v1, kind: Secret, metadata: {name: s}, type: {{ ternary "null" %q (eq .Chart.Version "1.2.0") }} }`
	)
	for name, c := range map[string]struct{ template, want string }{
		"claims":                {claims, "fields-fixed: spec.volumeClaimTemplates of StatefulSet db is not what it was in sample-operator.v1.2.0, and no cluster lets it change"},
		"a Job":                 {fmt.Sprintf(job, "seed", ""), "fields-fixed: spec.template of Job seed is not what it was in sample-operator.v1.2.0, and no cluster lets it change"},
		"a Job that expires":    {fmt.Sprintf(job, "seed", "ttlSecondsAfterFinished: 1,"), ""},
		"a Job of a new name":   {fmt.Sprintf(job, "seed-{{ randAlpha 5 | lower }} ", ""), ""},
		"a default spelt out":   {fmt.Sprintf(secret, "Opaque"), ""},
		"another Secret's type": {fmt.Sprintf(secret, "example.com/own"), "fields-fixed: type of Secret s is not what it was in sample-operator.v1.2.0, and no cluster lets it change"},
	} {
		t.Run(name, func(t *testing.T) {
			last := fixture.Sample(t, "1.2.0").With("templates/extra.yaml", c.template)
			linttest.ExpectErrors(t, checkEdge(t, generate(t, last), generate(t, last.As("1.3.0"))).Findings, c.want)
		})
	}
}

func TestAMovedPasswordWarns(t *testing.T) {
	withPassword := func(version, key string) *rules.Release {
		secret := "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData:\n  " + key + ": {{ randAlpha 9 }}\n"
		return generate(t, fixture.Sample(t, "1.2.0").As(version).With("templates/login.yaml", secret))
	}
	from := withPassword("1.2.0", "password")

	for key, want := range map[string]int{"password": 0, "adminPassword": 1} {
		found := checkEdge(t, from, withPassword("1.3.0", key)).Findings
		others := slices.ContainsFunc(found, func(f finding.Finding) bool { return f.Rule != "secrets-kept" })
		if len(found) != want || others {
			t.Errorf("under the key %s: %v", key, found)
		}
	}
}

func TestPatchesWithTheSameCRDsAreWarnedOfOnce(t *testing.T) {
	last := fixture.Sample(t, "1.2.0")
	to := summary(generate(t, last.As("1.3.0").Edited(t, "templates/crds/lobby.yaml", "name: lobbies.", "name: halls.")))
	edges := []lint.Edge{
		{From: summary(generate(t, last.As("1.2.1"))), To: to},
		{From: summary(generate(t, last)), To: to},
	}

	reports, err := linttest.Checker(t, "crd-upgrade").Edges(t.Context(), edges)
	fixture.Must(t, err)
	if len(reports[0].Findings) != 1 || len(reports[1].Findings) != 0 {
		t.Errorf("want one warning, on the first edge; got %v and %v", reports[0].Findings, reports[1].Findings)
	}
}
