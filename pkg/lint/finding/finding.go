// Package finding holds what a rule reports: a fault or a doubt, with its place and its remedy.
package finding

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/text"
)

// MaxPerRule is how many findings of one rule are shown for one subject.
const MaxPerRule = 1000

// Severity says whether a finding fails a run.
type Severity string

// An Error always fails a run, and a Warning only a strict one.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Finding is one fault, or one doubt.
type Finding struct {
	Rule     string
	Severity Severity
	Impact   Impact
	File     string
	// Line is 0 for a finding about a whole file or folder.
	Line int
	// Object is the KIND/NAME of the manifest, Deployment or catalog blob at that line, if there is one.
	Object          string
	Message, Remedy string

	target  string
	aborted bool
}

// WithRemedy returns f with a remedy of its own, in place of its rule's.
func (f Finding) WithRemedy(format string, args ...any) Finding {
	f.Remedy = fmt.Sprintf(format, args...)
	return f
}

// IsError reports whether f fails a run that is not strict.
func IsError(f Finding) bool { return f.Severity == Error }

// Abort marks f as the reason why its rule reached no verdict, which scorecard calls the state "error".
func Abort(f Finding) Finding {
	f.aborted = true
	return f
}

// IsAborted reports whether f came from Abort.
func IsAborted(f Finding) bool { return f.aborted }

// InTarget returns f as a finding of the bundle, catalog or chart of that name.
func InTarget(f Finding, target string) Finding {
	f.target = target
	return f
}

// TargetOf returns what InTarget was given, or else the file.
func TargetOf(f Finding) string { return cmp.Or(f.target, f.File) }

// Compare orders findings by file and line.
func Compare(a, b Finding) int {
	return cmp.Or(
		cmp.Compare(a.File, b.File),
		cmp.Compare(a.Line, b.Line),
		cmp.Compare(a.Severity, b.Severity),
		cmp.Compare(a.Message, b.Message),
		cmp.Compare(a.Rule, b.Rule),
	)
}

// DefaultRemedy returns a copy of findings in which those without a remedy have the given one.
func DefaultRemedy(remedy string, findings []Finding) []Finding {
	findings = slices.Clone(findings)
	for i := range findings {
		findings[i].Remedy = cmp.Or(findings[i].Remedy, remedy)
	}
	return findings
}

// Suggest ends a message with the nearest of the known names.
func Suggest(name string, known []string) string {
	if len(known) == 0 {
		return ""
	}
	nearest := slices.MinFunc(known, func(a, b string) int {
		return cmp.Compare(text.Distance(name, a), text.Distance(name, b))
	})
	return fmt.Sprintf("; the nearest is %q", nearest)
}
