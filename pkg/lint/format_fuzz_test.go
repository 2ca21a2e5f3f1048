package lint

import (
	"encoding/json"
	"encoding/xml"
	"strings"
	"testing"
	"unicode"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/test/fixture"
)

// reportOf has text in every place that a user's text can reach.
func reportOf(text string) shownReport {
	found := []finding.Finding{{Rule: "deployment", Severity: finding.Error, Impact: finding.BlocksInstall, File: text, Line: 1, Message: text, Remedy: text}}
	return shownReport{
		VerdictText: Report{Findings: found, bundles: 2}.verdictText(),
		Findings:    found,
		Results: []ruleResult{
			{Suite: "installable", Rule: "deployment", Errors: found},
			{Suite: "installable", Rule: "olm-v1", Waived: []waiverCount{{Count: 1, Scope: text, Reason: text + "."}}},
		},
	}
}

func isControl(c rune) bool { return c != '\n' && !unicode.IsGraphic(c) }

func countWorkflowCommands(out string) int {
	count := 0
	for line := range strings.Lines(out) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			count++
		}
	}
	return count
}

func parses(name, out string) bool {
	switch name {
	case "json":
		return json.Valid([]byte(out))
	case "junit":
		return xml.Unmarshal([]byte(out), &struct{}{}) == nil
	}
	return true
}

func FuzzTextStaysText(f *testing.F) {
	for _, text := range []string{
		"\x1b[2J\x1b]0;title\a",
		"x\n::set-output name=a::b",
		"x\r::stop-commands::t",
		" ::error::x",
		":",
		"a ##[error]b",
		"]]></failure><x>&",
		"\x00\ufffe\xff",
		"\u009b31m\u202e\u2028",
	} {
		f.Add(text)
	}

	f.Fuzz(func(t *testing.T, text string) {
		for name, commands := range map[string]int{"text": 0, "github": 1, "json": 0, "junit": 0} {
			var written strings.Builder
			fixture.Must(t, writeFormat(&written, name, reportOf(text)))
			out := written.String()

			if strings.Contains(out, "##[") || strings.ContainsFunc(out, isControl) {
				t.Errorf("%s has a marker or a control character: %q", name, out)
			}
			if countWorkflowCommands(out) != commands || !parses(name, out) {
				t.Errorf("%s is broken: %q", name, out)
			}
		}
	})
}
