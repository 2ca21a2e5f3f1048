package lint

import (
	"io"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
)

// Test is something that was run on a cluster. A report shows it as it does a rule.
type Test struct {
	Name string
	// Failure is nil unless it has failed, and Skipped is empty unless it was not run.
	Failure *finding.Finding
	Skipped string
}

// WriteWithTests is Write for a run that has tests too.
func (r Report) WriteWithTests(w io.Writer, name string, tests []Test) error {
	var failures Report
	var results []ruleResult
	for _, test := range tests {
		result := ruleResult{Suite: "test", Rule: test.Name, About: "It works on a cluster."}
		if test.Failure != nil {
			result.Errors = []finding.Finding{*test.Failure}
			failures.Findings = append(failures.Findings, *test.Failure)
		}
		if test.Skipped != "" {
			result.Waived = []waiverCount{{Reason: test.Skipped}}
		}
		results = append(results, result)
	}

	shown := Merge(r, failures).shown()
	if len(shown.Results) == 0 {
		shown.VerdictText = "" // it speaks of rules
	}
	if name != "github" { // which would only count them as rules
		shown.Results = append(shown.Results, results...)
	}
	return writeFormat(w, name, shown)
}
