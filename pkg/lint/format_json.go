package lint

import (
	"encoding/json"
	"io"
	"strings"

	scorecard "github.com/operator-framework/api/pkg/apis/scorecard/v1alpha3"
)

// writeJSON writes what operator-sdk scorecard does, with a test for each rule.
func writeJSON(w io.Writer, r shownReport) error {
	list := scorecard.NewTestList()
	list.Items = []scorecard.Test{} // never null
	for _, result := range r.Results {
		list.Items = append(list.Items, scorecardTest(result))
	}
	return writeIndented(w, list)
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
