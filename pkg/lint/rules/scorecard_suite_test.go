package rules_test

import (
	"testing"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest/edit"
)

func TestEachScorecardCaseBreaksOnlyItsRule(t *testing.T) {
	linttest.RunCases(t, "scorecard", linttest.OnBundle, scorecardCases)
}

var scorecardCases = []linttest.Case{{
	Rule:     "basic-check-spec",
	Severity: finding.Warning,
	Says:     "has no spec",
	Line:     "{",
	Edit:     edit.CSV.Swap(`"spec": {"size": 3}`, `"spec": null`),
	Implies:  "olm-spec-descriptors", // as in scorecard itself
}, {
	Rule: "olm-bundle-validation",
	Says: "channels.v1 is empty",
	Line: "channels.v1",
	Edit: edit.Annotations.Swap(": stable", `: ""`),
}, {
	Rule: "olm-crds-have-validation",
	Says: "spec.weight",
	Line: `"weight"`,
	Edit: edit.All(edit.ExampleSpec(`{"weight": 3}`), edit.CSV.Swap("path: size", "path: weight")),
}, {
	Rule: "olm-crds-have-validation",
	Says: "status.mood",
	Line: `"mood"`,
	Edit: edit.ExampleSpec(`{}, "status": {"mood": "good"}`),
}, {
	Rule: "olm-crds-have-resources",
	Says: "lists no resources",
	Line: "widgets.example.com",
	Edit: edit.CSV.Swap(`[{kind: Pod, version: v1, name: ""}]`, "[]"),
}, {
	Rule: "olm-spec-descriptors",
	Says: "descriptor for ports",
	Line: "specDescriptors",
	Edit: edit.ExampleSpec(`{"ports": []}`),
}, {
	Rule: "olm-status-descriptors",
	Says: "no status descriptor",
	Line: "widgets.example.com",
	Edit: edit.All(edit.ExampleSpec(`{}, "status": {"phase": "Ready"}`), edit.CSV.Swap("[{path: phase}]", "[]")),
}}
