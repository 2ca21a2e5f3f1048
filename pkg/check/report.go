package check

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/internal/text"
)

// Report is the result of a run. It keeps nothing large of what was read.
type Report struct {
	// Findings are sorted by file and line, and leave out what was waived.
	Findings []Finding

	outcomes                  map[string]outcome
	bundles                   []summary
	bundleCount, catalogCount int
}

// outcome is what became of a rule that had a subject, apart from its findings.
type outcome struct {
	// blocked says that a subject was too broken for the rule to run.
	blocked bool
	waived  int
	reason  string
}

// Merge joins reports into one.
func Merge(reports ...Report) Report {
	all := Report{outcomes: map[string]outcome{}}
	for _, r := range reports {
		all.Findings = append(all.Findings, r.Findings...)
		all.bundles = append(all.bundles, r.bundles...)
		all.bundleCount += r.bundleCount
		all.catalogCount += r.catalogCount
		for name, o := range r.outcomes {
			sum := all.outcomes[name]
			all.outcomes[name] = outcome{sum.blocked || o.blocked, sum.waived + o.waived, cmp.Or(sum.reason, o.reason)}
		}
	}
	slices.SortFunc(all.Findings, compareFindings)
	all.Findings = slices.Compact(all.Findings)
	return all
}

// Failed reports whether there is an error or, if strict, any finding.
func (r Report) Failed(strict bool) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return strict || f.isError() })
}

// Waived counts the findings that waivers set aside.
func (r Report) Waived() int {
	waived := 0
	for _, o := range r.outcomes {
		waived += o.waived
	}
	return waived
}

// Rules returns the names of the rules that had something to look at.
func (r Report) Rules() []string {
	var names []string
	for _, result := range r.results() {
		names = append(names, result.name)
	}
	return names
}

// Formats lists what Write can write.
func Formats() []string { return []string{"text", "json", "junit", "github"} }

// Write prints r in one of the Formats. Empty means text.
func (r Report) Write(w io.Writer, format string) error {
	switch format {
	case "", "text":
		return r.writeText(w)
	case "json":
		return r.writeJSON(w)
	case "junit":
		return r.writeJUnit(w)
	case "github":
		return r.writeGitHub(w)
	}
	return fmt.Errorf("there is no output format %q; choose from %s", format, strings.Join(Formats(), ", "))
}

// result is one rule's share of a report.
type result struct {
	rule
	outcome
	errors, warnings []Finding
}

const notRun = "not run, because the files could not be read"

func (r Report) results() []result {
	var results []result
	for each := range allRules() {
		o, ran := r.outcomes[each.name]
		res := result{rule: each, outcome: o}
		for _, f := range r.Findings {
			switch {
			case f.Rule != each.name:
			case f.isError():
				res.errors = append(res.errors, f)
			default:
				res.warnings = append(res.warnings, f)
			}
		}
		if ran || len(res.errors)+len(res.warnings) > 0 {
			results = append(results, res)
		}
	}
	return results
}

// undecided reports whether the rule reached no verdict on some subject.
func (r result) undecided() bool {
	return r.blocked || slices.ContainsFunc(r.errors, func(f Finding) bool { return f.aborted })
}

func (r result) waiver() string {
	if r.reason == "" {
		return ""
	}
	return fmt.Sprintf("%s is waived (%s): %s", r.name, text.Count(r.waived, "finding"), text.Line(r.reason))
}
