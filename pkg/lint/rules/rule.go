package rules

import (
	"slices"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
)

// Suite is a named list of rules.
type Suite struct {
	Name, About string
	// Optional suites run only when selected.
	Optional bool
	// Includes names a suite that is selected along with this one.
	Includes string
	Rules    []Rule
}

// Rule is one thing that must hold.
type Rule struct {
	Name string
	// About says what must hold. Remedy serves the findings that bring none of their own.
	About, Remedy string
	// Gate marks a rule that reports why a subject could not be read. It runs whatever is selected.
	Gate bool
	// Impact serves the errors that bring none of their own, and is the gravest that the rule looks for. Unset, it is advice.
	Impact finding.Impact
	Check
}

// Apply runs r on a subject that it takes. The findings are sorted, and each has its rule, an impact and a remedy.
func (r Rule) Apply(s Subject) []finding.Finding {
	found := finding.DefaultImpact(r.Impact, finding.DefaultRemedy(r.Remedy, r.runGuarded(s)))
	for i := range found {
		found[i] = r.attribute(found[i], s)
	}

	slices.SortFunc(found, finding.Compare)
	return slices.Compact(found)
}

func (r Rule) attribute(f finding.Finding, s Subject) finding.Finding {
	f.Rule = r.Name
	locator, locates := s.(Locator)
	if !locates {
		return finding.InTarget(f, s.Origin().File)
	}
	if f.Object == "" {
		f.Object = locator.ObjectAt(finding.PlaceOf(f))
	}
	return finding.InTarget(f, locator.Target())
}

// Shorten keeps finding.MaxPerRule of what Apply found, and counts the rest.
func (r Rule) Shorten(s Subject, found []finding.Finding) []finding.Finding {
	if len(found) <= finding.MaxPerRule {
		return found
	}

	shown := slices.Clone(found[:finding.MaxPerRule])
	return append(shown, r.countHidden(s, found[finding.MaxPerRule:]))
}

// runGuarded keeps a panic to one finding: the libraries' validators take for granted much that a file may lack.
func (r Rule) runGuarded(s Subject) (found []finding.Finding) {
	defer func() {
		if cause := recover(); cause != nil {
			failure := s.Origin().Errorf("the check could not finish: %v", cause)
			found = []finding.Finding{finding.Abort(failure)}
		}
	}()
	return r.run(s)
}

// countHidden stands in for the findings that are not shown, and is as severe as the worst of them.
func (r Rule) countHidden(s Subject, hidden []finding.Finding) finding.Finding {
	severity := finding.Warning
	if slices.ContainsFunc(hidden, finding.IsError) {
		severity = finding.Error
	}

	count := s.Origin().Reportf(severity, "%d more findings of this rule are not shown", len(hidden))
	count.Remedy = r.Remedy
	for _, f := range hidden {
		count.Impact = max(count.Impact, f.Impact)
	}
	return r.attribute(count, s)
}
