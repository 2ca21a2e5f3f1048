package check

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/internal/text"
)

// suites is the table of every rule, in the order of the reference.
var suites = []suite{
	scorecardSuite,
	bundleSuite,
	operatorFrameworkSuite,
	installableSuite,
	catalogSuite,
	communitySuite,
	releaseSuite,
}

type suite struct {
	name, about string
	// optional suites run only when selected.
	optional bool
	// includes names a suite that is selected along with this one.
	includes string
	rules    []rule
}

type rule struct {
	name string
	// about says what must hold. remedy serves the findings that bring none of their own.
	about, remedy string
	// gate marks a rule that reports why a subject could not be read. It runs whatever is selected.
	gate bool
	probe
	// suite is filled in by allRules.
	suite string
}

// probe is a rule's code, for one type of subject.
type probe struct {
	takes func(subject) bool
	check func(subject) []Finding
}

// on makes a rule's code out of a function of one type of subject.
func on[S subject](check func(S) []Finding) probe {
	return probe{
		takes: func(s subject) bool { _, ok := s.(S); return ok },
		check: func(s subject) []Finding { return check(s.(S)) },
	}
}

const maxFindingsPerRule = 1000

// apply runs r, and completes its findings.
func (r rule) apply(s subject) []Finding {
	found := slices.Clone(r.guarded(s))
	for i := range found {
		found[i].Rule, found[i].Remedy = r.name, cmp.Or(found[i].Remedy, r.remedy)
	}
	slices.SortFunc(found, compareFindings)
	if found = slices.Compact(found); len(found) > maxFindingsPerRule {
		rest := s.origin().warnf("%d more findings of this rule are not shown", len(found)-maxFindingsPerRule)
		if slices.ContainsFunc(found[maxFindingsPerRule:], Finding.isError) {
			rest.Severity = Error
		}
		rest.Rule, rest.Remedy = r.name, r.remedy
		found = append(slices.Clone(found[:maxFindingsPerRule]), rest)
	}
	return found
}

// guarded keeps a panic to one finding: upstream's validators take for granted much that a file may lack.
func (r rule) guarded(s subject) (found []Finding) {
	defer func() {
		if cause := recover(); cause != nil {
			found = []Finding{s.origin().errorf("the check could not finish: %v", cause).aborts()}
		}
	}()
	return r.check(s)
}

func allRules() iter.Seq[rule] {
	return func(yield func(rule) bool) {
		for _, s := range suites {
			for _, r := range s.rules {
				if r.suite = s.name; !yield(r) {
					return
				}
			}
		}
	}
}

func ruleNamed(name string) (rule, bool) {
	for r := range allRules() {
		if r.name == name {
			return r, true
		}
	}
	return rule{}, false
}

func ruleNames() []string {
	var names []string
	for r := range allRules() {
		names = append(names, r.name)
	}
	return names
}

func selectRules(selection []string) (map[string]bool, error) {
	wanted := map[string]bool{}
	for _, name := range strings.FieldsFunc(strings.Join(selection, ","), func(c rune) bool { return c == ',' || c == ' ' }) {
		if names := Selectable(); !slices.Contains(names, name) {
			return nil, fmt.Errorf("there is no suite or rule %q%s", name, suggest(name, names))
		}
		wanted[name] = true
	}
	byDefault := len(wanted) == 0
	for _, s := range suites {
		if wanted[s.name] || byDefault && !s.optional {
			wanted[s.name], wanted[s.includes] = true, true
		}
	}
	selected := map[string]bool{}
	for r := range allRules() {
		selected[r.name] = wanted[r.name] || wanted[r.suite]
	}
	return selected, nil
}

// Selectable returns the names of all suites, then of all rules.
func Selectable() []string {
	var names []string
	for _, s := range suites {
		names = append(names, s.name)
	}
	return append(names, ruleNames()...)
}

// suggest ends a message with the nearest of the known names.
func suggest(name string, known []string) string {
	if len(known) == 0 {
		return ""
	}
	return fmt.Sprintf("; the nearest is %q", slices.MinFunc(known, func(a, b string) int {
		return cmp.Compare(text.Distance(name, a), text.Distance(name, b))
	}))
}
