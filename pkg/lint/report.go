package lint

import (
	"io"
	"maps"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/rules"
)

// Report is the result of a run. It keeps nothing large of what was read.
type Report struct {
	// Findings are sorted by file and line, and leave out what was waived.
	Findings []finding.Finding

	// outcomes has each rule that had a subject.
	outcomes          map[string]outcome
	bundles, catalogs int
	// checked lets a catalog be compared with the bundles that the report is about.
	checked []*rules.CheckedBundle
	// additions says how those bundles would join the earlier catalogs.
	additions []string
	// known is what a baseline has taken out of Findings.
	known []finding.Finding
	// unchecked has the impacts of the rules that had a subject and did not run.
	unchecked map[finding.Impact]bool
}

func emptyReport() Report {
	return Report{outcomes: map[string]outcome{}, unchecked: map[finding.Impact]bool{}}
}

// outcome is what became of a rule, apart from its findings.
type outcome struct {
	// blocked says that a subject was too broken for the rule to run.
	blocked bool
	// waived has an entry for each waiver of the rule.
	waived []waiverCount
}

func (o outcome) plus(other outcome) outcome {
	sum := outcome{blocked: o.blocked || other.blocked, waived: slices.Clone(o.waived)}
	for _, w := range other.waived {
		i := slices.IndexFunc(sum.waived, func(known waiverCount) bool { return known.Scope == w.Scope })
		if i < 0 {
			sum.waived = append(sum.waived, w)
		} else {
			sum.waived[i].Count += w.Count
		}
	}
	return sum
}

// Merge joins reports into one.
func Merge(reports ...Report) Report {
	all := emptyReport()
	for _, r := range reports {
		all.Findings = append(all.Findings, r.Findings...)
		all.checked = append(all.checked, r.checked...)
		all.additions = append(all.additions, r.additions...)
		all.known = append(all.known, r.known...)
		maps.Copy(all.unchecked, r.unchecked)
		all.bundles += r.bundles
		all.catalogs += r.catalogs
		for name, o := range r.outcomes {
			all.outcomes[name] = all.outcomes[name].plus(o)
		}
	}

	slices.SortFunc(all.Findings, finding.Compare)
	all.Findings = slices.Compact(all.Findings)
	return all
}

// Failed reports whether there is an error or, if strict, any finding.
func (r Report) Failed(strict bool) bool {
	if strict {
		return len(r.Findings) > 0
	}
	return slices.ContainsFunc(r.Findings, finding.IsError)
}

// Blocked reports whether a finding stops an install or an upgrade.
func (r Report) Blocked() bool { return slices.ContainsFunc(r.Findings, finding.Blocks) }

// Waived counts the findings that waivers set aside.
func (r Report) Waived() int {
	waived := 0
	for _, o := range r.outcomes {
		for _, w := range o.waived {
			waived += w.Count
		}
	}
	return waived
}

// Rules returns the names of the rules that had something to look at.
func (r Report) Rules() []string {
	var names []string
	for _, result := range r.results() {
		names = append(names, result.Rule)
	}
	return names
}

// Write prints r in the format of that name.
func (r Report) Write(w io.Writer, name string) error { return writeFormat(w, name, r.shown()) }

// WriteVerbose is Write with no finding left out of text.
func (r Report) WriteVerbose(w io.Writer, name string) error {
	shown := r.shown()
	shown.Verbose = true
	return writeFormat(w, name, shown)
}

func (r Report) shown() shownReport {
	return shownReport{
		Verdict:     r.Verdict(),
		VerdictText: r.verdictText(),
		Findings:    r.Findings,
		Results:     r.results(),
		Bundles:     r.bundles,
		Catalogs:    r.catalogs,
	}
}

func (r Report) results() []ruleResult {
	errors := map[string][]finding.Finding{}
	warnings := map[string][]finding.Finding{}
	for _, f := range r.Findings {
		if finding.IsError(f) {
			errors[f.Rule] = append(errors[f.Rule], f)
		} else {
			warnings[f.Rule] = append(warnings[f.Rule], f)
		}
	}

	known := map[string][]finding.Finding{}
	for _, f := range r.known {
		known[f.Rule] = append(known[f.Rule], f)
	}

	var results []ruleResult
	for _, suite := range rules.Suites {
		for _, each := range suite.Rules {
			o, ran := r.outcomes[each.Name]
			result := ruleResult{
				Suite:    suite.Name,
				Rule:     each.Name,
				About:    each.About,
				Remedy:   each.Remedy,
				Known:    known[each.Name],
				Errors:   errors[each.Name],
				Warnings: warnings[each.Name],
				Blocked:  o.blocked,
				Waived:   o.waived,
			}
			// A caller may have added findings of its own.
			if ran || len(result.Errors) > 0 || len(result.Warnings) > 0 {
				results = append(results, result)
			}
		}
	}
	return results
}
