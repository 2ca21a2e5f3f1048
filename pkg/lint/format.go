package lint

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/text"
)

const notRun = "not run, because the files could not be read"

// shownReport is all that a format shows of a run.
type shownReport struct {
	Verdict     Verdict
	VerdictText string
	Findings    []finding.Finding
	// Results has each rule that had something to look at, in the order of the suites.
	Results           []ruleResult
	Bundles, Catalogs int
	// Verbose has text show every finding.
	Verbose bool
}

// ruleResult is one rule's share of a report.
type ruleResult struct {
	Suite, Rule string
	// About and Remedy are the rule's own.
	About, Remedy string
	// Known are the findings that a baseline hides.
	Errors, Warnings, Known []finding.Finding
	// Blocked says that a subject was too broken for the rule to run.
	Blocked bool
	Waived  []waiverCount
}

// waiverCount is what one waiver set aside. Scope is empty if that is the whole rule.
type waiverCount struct {
	Scope, Reason string
	Count         int
}

// Formats lists what Write can write.
func Formats() []string { return []string{"text", "json", "junit", "github", "sarif"} }

// writeFormat prints r in the format of that name. Empty means text.
func writeFormat(w io.Writer, name string, r shownReport) error {
	switch name {
	case "", "text":
		return writeText(w, r)
	case "json":
		return writeJSON(w, r)
	case "junit":
		return writeJUnit(w, r)
	case "github":
		return writeGitHub(w, r)
	case "sarif":
		return writeSARIF(w, r)
	}
	return fmt.Errorf("there is no output format %q; choose from %s", name, strings.Join(Formats(), ", "))
}

// undecided reports whether the rule reached no verdict on some subject.
func (r ruleResult) undecided() bool {
	return r.Blocked || slices.ContainsFunc(r.Errors, finding.IsAborted)
}

func (r ruleResult) whollyWaived() bool {
	return slices.ContainsFunc(r.Waived, func(w waiverCount) bool { return w.Scope == "" })
}

// setAside has a line for each waiver, and one for the baseline.
func (r ruleResult) setAside() []string {
	var lines []string
	for _, w := range r.Waived {
		lines = append(lines, w.describe(r.Rule))
	}
	if len(r.Known) > 0 {
		lines = append(lines, describeKnown(len(r.Known)))
	}
	return lines
}

func (w waiverCount) describe(rule string) string {
	scope := ""
	if w.Scope != "" {
		scope = " for " + text.Line(w.Scope)
	}
	return fmt.Sprintf("%s is waived%s (%s): %s", rule, scope, text.Count(w.Count, "finding"), text.Line(w.Reason))
}

func (r ruleResult) failures() []string {
	lines := describe(r.Errors)
	if r.Blocked {
		lines = append(lines, notRun)
	}
	return lines
}

// describe puts each finding on one line, for the formats that have no fields for its parts.
func describe(findings []finding.Finding) []string {
	var lines []string
	for _, f := range findings {
		where := finding.PlaceOf(f).Printable()
		lines = append(lines, fmt.Sprintf("%s: %s (fix: %s)", where, text.Line(f.Message), text.Line(f.Remedy)))
	}
	return lines
}
