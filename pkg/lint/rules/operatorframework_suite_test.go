package rules_test

import (
	"testing"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest/edit"
)

func TestEachOperatorFrameworkCaseBreaksOnlyItsRule(t *testing.T) {
	linttest.RunCases(t, "operatorframework", linttest.OnBundle, operatorframeworkCases)
}

var operatorframeworkCases = []linttest.Case{{
	Rule: "operatorhubv2",
	Says: "email nobody is invalid",
	Line: "maintainers:",
	Edit: edit.CSV.Swap("widgets@example.com", "nobody"),
}, {
	Rule: "operatorhubv2",
	Says: "empty list",
	Line: "icon:",
	Edit: edit.CSV.Swap("icon:\n  - {mediatype: image/svg+xml, base64data: PHN2Zy8+}", "icon: []"),
}, {
	Rule: "capabilities",
	Says: `"Magic"`,
	Line: "capabilities:",
	Edit: edit.CSV.Swap("Basic Install", "Magic"),
}, {
	Rule: "categories",
	Says: `"Games"`,
	Line: "categories:",
	Edit: edit.CSV.Swap("Application Runtime", "Games"),
}, {
	Rule: "alpha-deprecated-apis",
	Says: "removed in v1.25",
	Line: "policy/v1beta1",
	Edit: edit.Object("policy/v1beta1", "PodDisruptionBudget", ""),
}, {
	Rule:     "alpha-deprecated-apis",
	Severity: finding.Warning,
	Says:     "removed in v1.22",
	Line:     "v1beta1",
	Edit:     edit.All(edit.AsV1beta1(), edit.CSV.Swap("1.30.0", "1.16.0")),
}, {
	Rule: "good-practices",
	Says: "unable to find a deployment",
	Line: "spec:",
	Edit: edit.CSV.CutFrom("      deployments:"),
}, {
	Rule:     "good-practices",
	Severity: finding.Warning,
	Says:     "resource requests",
	Line:     "name: manager",
	Edit:     edit.CSV.CutFrom("                resources:"),
}}
