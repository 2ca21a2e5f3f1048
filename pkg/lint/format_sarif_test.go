package lint_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest/edit"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func TestSARIF(t *testing.T) {
	var log struct {
		Version string
		Runs    []struct {
			Tool struct {
				Driver struct{ Rules []struct{ ID string } }
			}
			Results []map[string]any
		}
	}
	report := reportOn(t, "my bundle", edit.Service.Append("'[a](b)': 1\n"))
	fixture.Must(t, json.Unmarshal([]byte(linttest.Written(t, report, "sarif")), &log))
	run := log.Runs[0]
	if log.Version != "2.1.0" || len(run.Tool.Driver.Rules) != 4 || len(run.Results) != 1 {
		t.Fatalf("got %+v", log)
	}

	// Baselines in users' repositories hold the fingerprint, so it must not change.
	var want map[string]any
	fixture.Must(t, json.Unmarshal([]byte(`{
		"ruleId": "known-fields", "level": "warning",
		"message": {"text": "the key \"[a\\](b)\" is unknown here, and has no effect\nFix: Correct its spelling or indentation, or remove it."},
		"locations": [{"physicalLocation": {"artifactLocation": {"uri": "my%20bundle/manifests/service.yaml"}, "region": {"startLine": 8}}}],
		"partialFingerprints": {"fault/v1": "0b2df1ef012a86a887b3be31:1"},
		"properties": {"impact": "advice"}
	}`), &want))
	if diff := cmp.Diff(want, run.Results[0]); diff != "" {
		t.Error(diff)
	}
}

func baselineOf(t *testing.T, report lint.Report) lint.Baseline {
	t.Helper()
	baseline, err := lint.ReadBaseline([]byte(linttest.Written(t, report, "sarif")))
	fixture.Must(t, err)
	return baseline
}

func TestABaselineHidesOnlyWhatItHas(t *testing.T) {
	games := edit.CSV.Swap("Application Runtime", "Games")
	repeated := edit.Service.Append("kind: Service\n")
	baseline := baselineOf(t, reportOn(t, "bundle", games, repeated))

	moved := edit.CSV.Swap("kind: Cluster", "# A new line.\nkind: Cluster")
	same := reportOn(t, "./bundle", games, repeated, moved).Since(baseline)
	linttest.Passes(t, same)
	for _, name := range lint.Formats() {
		if got := linttest.Written(t, same, name); !strings.Contains(got, "The baseline hides") {
			t.Errorf("%s does not count what is hidden:\n%s", name, got)
		}
	}

	for what, report := range map[string]lint.Report{
		"one more of the same": reportOn(t, "bundle", games, repeated, repeated),
		"another value":        reportOn(t, "bundle", edit.CSV.Swap("Application Runtime", "Toys")),
		"another bundle":       reportOn(t, "other", games),
	} {
		if got := report.Since(baseline).Findings; len(got) != 1 {
			t.Errorf("%s: got %v", what, got)
		}
	}
}

func TestABaselineDoesNotExcuseAnUnreadableBundle(t *testing.T) {
	report := reportOn(t, "bundle", edit.CSV.Put("["))
	linttest.Refuses(t, report.Since(baselineOf(t, report)), "[bundle-load]")
}

func TestWhatIsNoBaseline(t *testing.T) {
	for text, want := range map[string]string{
		"":                 "the file is empty",
		"Checked 1 bundle": "not a SARIF report",
		linttest.Written(t, reportOn(t, "bundle"), "json"):    "not a SARIF report",
		`{"runs": [{"tool": {"driver": {"name": "other"}}}]}`: `from "other"`,
	} {
		if _, err := lint.ReadBaseline([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
