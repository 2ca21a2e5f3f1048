package rules_test

import (
	"testing"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest/edit"
)

func TestEachOperatorHubCaseBreaksOnlyItsRule(t *testing.T) {
	onHub := func(t *testing.T, suite string, e edit.Edit) (fileset.Set, lint.Report) {
		return linttest.OnOperator(t, suite, edit.All(withoutCatalogs, e))
	}

	linttest.RunCases(t, "operatorhub-io", onHub, []linttest.Case{{
		Rule: "hub-layout",
		Says: "takes no file-based catalogs",
		Line: "fbc",
		Edit: edit.CI.Put(linttest.FBCSettings),
	}, {
		Rule: "hub-layout",
		Says: "takes no release-config.yaml",
		Edit: releaseConfig.Put("merge: true\n"),
	}, {
		Rule: "hub-settings",
		Says: "updateGraph must be",
		Line: "updateGraph",
		Edit: edit.CI.Swap("replaces-mode", "semver"),
	}, {
		Rule: "hub-edges",
		Says: "nothing in channel",
		Edit: linttest.Version("1.1.0"),
	}, {
		Rule: "hub-bundle",
		Says: "Juggling",
		Edit: linttest.Version("1.2.0", edit.CSV.Swap("categories: ", "categories: Juggling,")),
	}, {
		Rule:     "hub-test-cluster",
		Severity: finding.Warning,
		Says:     "tests on Kubernetes 1.32.8",
		Line:     "minKubeVersion",
		Edit:     linttest.Version("1.2.0", edit.CSV.Swap("minKubeVersion: ", "minKubeVersion: 1.33.0 # ")),
	}})
}
