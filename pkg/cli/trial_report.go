package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/trial"
)

// printTesting is printReport with the formats of "validate" too.
func (a *app) printTesting(format string, report *release.Testing, failure error) error {
	describe := func(t *summaryText) {
		labels := map[trial.Outcome]string{trial.Passed: "Passed:", trial.Failed: "Failed:", trial.Skipped: "Skipped:"}
		for _, r := range report.Tests {
			t.linef("%-10s %s", labels[r.Outcome], text.Line(r.Name()))
		}
		t.describeTests(report.Tests)
	}
	if format == "text" || format == "json" {
		return a.printReport(format, report, describe, failure)
	}

	a.progress.clear()
	out := summaryText{}
	describe(&out)
	_, textErr := io.WriteString(a.stderr, text.Block(out.String()))
	return errors.Join(failure, textErr, lint.Report{}.WriteWithTests(a.stdout, format, asLintTests(report.Tests)))
}

// describeTests sums up those that were run, and gives each note once.
func (t *summaryText) describeTests(results []trial.Result) {
	var notes []string
	var last trial.Result
	builds, upgrades := 0, 0
	for _, r := range results {
		notes = append(notes, r.Notes...)
		switch {
		case r.Outcome == trial.Skipped:
			continue
		case r.From == "":
			builds++
		default:
			upgrades++
		}
		last = r
	}

	if builds+upgrades > 0 {
		pods := "Pods were reported ready, and not run"
		if last.RealPods {
			pods = "The cluster has OLM, and runs pods"
		}
		t.linef("Tested:    %s and %s, on Kubernetes %s. %s", text.Count(builds, "build"), text.Count(upgrades, "upgrade"), last.Kubernetes, pods)
	}
	slices.Sort(notes)
	t.describeRemarks(slices.Compact(notes), nil)
}

func asLintTests(results []trial.Result) []lint.Test {
	var tests []lint.Test
	for _, r := range results {
		test := lint.Test{Name: r.Name()}
		switch r.Outcome {
		case trial.Skipped:
			test.Skipped = strings.Join(r.Notes, " ")
		case trial.Failed:
			test.Failure = &finding.Finding{
				Rule: r.Name(), Severity: finding.Error, Impact: finding.BlocksInstall, File: r.Version,
				Message: fmt.Sprintf("the step %q fails: %s", r.FailedStep, r.Error), Remedy: "read the logs in " + r.Logs,
			}
			if r.From != "" {
				test.Failure.Impact = finding.BlocksUpgrade
			}
		}
		tests = append(tests, test)
	}
	return tests
}
