package lint

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/text"
)

const (
	// A group shows its first few faults. Past manyTargets, it shows only its first.
	few         = 3
	manyTargets = 20
)

// group is the faults of one rule, one impact and one severity in one target.
type group struct {
	rules  string
	weight weight
	faults []fault
}

// weight orders what is reported.
type weight struct {
	impact   finding.Impact
	severity finding.Severity
}

// compare puts the graver first.
func (w weight) compare(other weight) int {
	return cmp.Or(cmp.Compare(other.impact, w.impact), cmp.Compare(w.severity, other.severity))
}

// targetFaults is the groups of one bundle or catalog, the gravest first.
type targetFaults struct {
	name   string
	groups []*group
}

func writeText(w io.Writer, r shownReport) error {
	faults := faultsOf(r.Findings)
	targets := groupFaults(faults)

	shown := few
	switch {
	case r.Verbose:
		shown = len(faults)
	case len(targets) > manyTargets:
		shown = 1
	}

	var out bytes.Buffer
	out.WriteString(r.VerdictText + "\n")
	hidden := 0
	for _, target := range targets {
		if len(targets) > 1 || r.Bundles+r.Catalogs > 1 {
			writeHeading(&out, target)
		}
		for _, g := range target.groups {
			hidden += writeGroup(&out, g, shown)
		}
		out.WriteByte('\n')
	}

	if len(targets) > 0 {
		writeTable(&out, targets)
		out.WriteByte('\n')
	}
	if hidden > 0 {
		fmt.Fprintf(&out, "\"validate --verbose\" shows %s more.\n", text.Count(hidden, "finding"))
	}
	writeEnding(&out, r, faults)

	_, err := out.WriteTo(w)
	return err
}

// groupFaults puts first the targets that OLM would refuse.
func groupFaults(faults []fault) []targetFaults {
	byTarget := map[string][]*group{}
	for _, f := range faults {
		target := finding.TargetOf(f[0])
		alike := &group{rules: f.rules(), weight: weight{f.impact(), f[0].Severity}}
		i := slices.IndexFunc(byTarget[target], func(g *group) bool { return g.rules == alike.rules && g.weight == alike.weight })
		if i < 0 {
			byTarget[target] = append(byTarget[target], alike)
		} else {
			alike = byTarget[target][i]
		}
		alike.faults = append(alike.faults, f)
	}

	var targets []targetFaults
	for _, name := range slices.Sorted(maps.Keys(byTarget)) {
		slices.SortStableFunc(byTarget[name], graverFirst)
		targets = append(targets, targetFaults{name: name, groups: byTarget[name]})
	}
	slices.SortStableFunc(targets, func(a, b targetFaults) int { return graverFirst(a.groups[0], b.groups[0]) })
	return targets
}

func graverFirst(a, b *group) int { return a.weight.compare(b.weight) }

func writeHeading(out *bytes.Buffer, target targetFaults) {
	var total tally
	for _, g := range target.groups {
		total.add(g.faults...)
	}
	fmt.Fprintf(out, "== %s (%s)\n", text.Line(target.name), total)
}

// writeGroup gives a remedy once, after the last of a run of faults that share it.
func writeGroup(out *bytes.Buffer, g *group, limit int) (hidden int) {
	shown := g.faults[:min(limit, len(g.faults))]
	hidden = len(g.faults) - len(shown)

	for i, each := range shown {
		f := each[0]
		isLast := i == len(shown)-1
		fmt.Fprintf(out, "%s: %s: %s [%s]", finding.PlaceOf(f).Printable(), f.Severity, text.Line(f.Message), g.rules)
		if isLast && hidden > 0 {
			fmt.Fprintf(out, " (and %d more)", hidden)
		}
		out.WriteByte('\n')

		if isLast || shown[i+1][0].Remedy != f.Remedy {
			fmt.Fprintf(out, "    fix: %s\n", text.Line(f.Remedy))
		}
	}
	return hidden
}
