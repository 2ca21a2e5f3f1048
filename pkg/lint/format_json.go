package lint

import (
	"encoding/json"
	"io"
	"strings"

	scorecard "github.com/operator-framework/api/pkg/apis/scorecard/v1alpha3"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/text"
)

// jsonReport is what operator-sdk scorecard writes, with a test for each rule, after two fields of our own.
type jsonReport struct {
	Verdict  Verdict       `json:"verdict"`
	Blockers []jsonBlocker `json:"blockers"`
	scorecard.TestList
}

// jsonBlocker is a fault that stops an install or an upgrade.
type jsonBlocker struct {
	Impact  string `json:"impact"`
	Rule    string `json:"rule"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
	Remedy  string `json:"remedy"`
}

func writeJSON(w io.Writer, r shownReport) error {
	// Neither list is ever null.
	out := jsonReport{Verdict: r.Verdict, Blockers: []jsonBlocker{}, TestList: scorecard.NewTestList()}
	out.Items = []scorecard.Test{}

	for _, each := range faultsOf(r.Findings) {
		if f, impact := each[0], each.impact(); impact > finding.Advice {
			blocker := jsonBlocker{impact.String(), f.Rule, text.Line(f.File), f.Line, text.Line(f.Message), text.Line(f.Remedy)}
			out.Blockers = append(out.Blockers, blocker)
		}
	}
	for _, result := range r.Results {
		out.Items = append(out.Items, scorecardTest(result))
	}
	return writeIndented(w, out)
}

func writeIndented(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func scorecardTest(r ruleResult) scorecard.Test {
	state := scorecard.PassState
	switch {
	case r.undecided():
		state = scorecard.ErrorState
	case len(r.Errors) > 0:
		state = scorecard.FailState
	}

	test := scorecard.NewTest()
	test.Spec.Entrypoint = []string{"agones-olm", "validate", "--select", r.Rule}
	test.Spec.Labels = map[string]string{"suite": r.Suite, "test": r.Rule + "-test"}
	test.Status.Results = []scorecard.TestResult{{
		Name:        r.Rule,
		State:       state,
		Log:         strings.Join(r.setAside(), "\n"),
		Errors:      r.failures(),
		Suggestions: describe(r.Warnings),
	}}
	return test
}
