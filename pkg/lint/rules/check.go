package rules

import "github.com/agones-operator/agones-olm/pkg/lint/finding"

// A Subject is what rules look at, such as a bundle or a catalog. A rule sees only the type that its function takes.
type Subject interface {
	// Origin is where a finding that has no better place is shown.
	Origin() finding.Place
	// Usable reports whether enough of the subject was read for most rules to say anything true.
	Usable() bool
}

// A Locator is a Subject that can say more of a place than its file and line.
type Locator interface {
	Target() string
	// ObjectAt gives KIND/NAME, or nothing.
	ObjectAt(finding.Place) string
}

// Check is a rule's code.
type Check struct {
	// Takes reports whether the rule is about that type of subject.
	Takes func(Subject) bool
	// CanRun reports whether enough was read of a subject that the rule takes.
	CanRun func(Subject) bool

	run func(Subject) []finding.Finding
}

// On makes a check that runs on each usable subject of type S.
func On[S Subject](run func(S) []finding.Finding) Check {
	return When(S.Usable, run)
}

// Always makes a check that runs on each subject of type S, however little of it was read.
func Always[S Subject](run func(S) []finding.Finding) Check {
	return When(func(S) bool { return true }, run)
}

// When makes a check that runs on the subjects of type S that canRun accepts.
func When[S Subject](canRun func(S) bool, run func(S) []finding.Finding) Check {
	return Check{
		Takes: func(s Subject) bool {
			_, ok := s.(S)
			return ok
		},
		CanRun: func(s Subject) bool { return canRun(s.(S)) },
		run:    func(s Subject) []finding.Finding { return run(s.(S)) },
	}
}

// Either joins the checks for two types of subject.
func Either(a, b Check) Check {
	pick := func(s Subject) Check {
		if a.Takes(s) {
			return a
		}
		return b
	}
	return Check{
		Takes:  func(s Subject) bool { return pick(s).Takes(s) },
		CanRun: func(s Subject) bool { return pick(s).CanRun(s) },
		run:    func(s Subject) []finding.Finding { return pick(s).run(s) },
	}
}
