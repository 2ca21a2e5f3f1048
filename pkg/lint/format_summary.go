package lint

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/text"
)

// tally counts faults.
type tally struct{ errors, warnings int }

func (t *tally) add(faults ...fault) {
	for _, f := range faults {
		if finding.IsError(f[0]) {
			t.errors++
		} else {
			t.warnings++
		}
	}
}

func (t tally) String() string {
	return text.Count(t.errors, "error") + ", " + text.Count(t.warnings, "warning")
}

// writeTable has a row for each rule that found something, and for each impact that it had. The gravest come first.
func writeTable(out *bytes.Buffer, targets []targetFaults) {
	type key struct {
		rules  string
		impact finding.Impact
	}
	type row struct {
		key
		tally
		targets map[string]bool
	}
	rows := map[key]*row{}
	for _, target := range targets {
		for _, g := range target.groups {
			k := key{g.rules, g.weight.impact}
			if rows[k] == nil {
				rows[k] = &row{key: k, targets: map[string]bool{}}
			}
			rows[k].add(g.faults...)
			rows[k].targets[target.name] = true
		}
	}
	sorted := slices.SortedFunc(maps.Values(rows), func(a, b *row) int {
		return cmp.Or(
			cmp.Compare(b.impact, a.impact),
			cmp.Compare(min(b.errors, 1), min(a.errors, 1)),
			cmp.Compare(len(b.targets), len(a.targets)),
			cmp.Compare(a.rules, b.rules),
		)
	})

	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "RULE\tERRORS\tWARNINGS\tTARGETS\tBLOCKS OLM") // it writes only to memory
	for _, r := range sorted {
		blocks := "no"
		if r.impact > finding.Advice {
			blocks = r.impact.String()
		}
		_, _ = fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%s\n", r.rules, r.errors, r.warnings, len(r.targets), blocks)
	}
	_ = table.Flush()
}

// writeEnding says what the findings leave out, and sums up.
func writeEnding(out *bytes.Buffer, r shownReport, faults []fault) {
	for _, line := range omissions(r) {
		fmt.Fprintln(out, line)
	}

	var subjects []string
	if r.Bundles > 0 || r.Catalogs == 0 {
		subjects = append(subjects, text.Count(r.Bundles, "bundle"))
	}
	if r.Catalogs > 0 {
		subjects = append(subjects, text.Count(r.Catalogs, "catalog"))
	}

	var total tally
	total.add(faults...)
	fmt.Fprintf(out, "Checked %s with %s: %s.\n", strings.Join(subjects, " and "), text.Count(len(r.Results), "rule"), total)
}

func omissions(r shownReport) []string {
	var lines []string
	var known []finding.Finding
	blocked := 0
	for _, result := range r.Results {
		for _, w := range result.Waived {
			if w.Count > 0 {
				lines = append(lines, w.describe(result.Rule))
			}
		}
		known = append(known, result.Known...)
		if result.Blocked {
			blocked++
		}
	}

	if len(known) > 0 {
		lines = append(lines, describeKnown(len(faultsOf(known))))
	}
	if blocked > 0 {
		lines = append(lines, fmt.Sprintf("%s %s.", text.Count(blocked, "rule"), notRun))
	}
	return lines
}

func describeKnown(count int) string {
	return fmt.Sprintf("The baseline hides %s.", text.Count(count, "finding"))
}
