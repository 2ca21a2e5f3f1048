package check

import (
	"io"

	"github.com/agones-operator/agones-olm/pkg/internal/lint"
	"github.com/agones-operator/agones-olm/pkg/internal/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/internal/lint/format"
)

// Severity says whether a finding fails a run.
type Severity = finding.Severity

// An Error always fails a run, and a Warning only a strict one.
const (
	Error   = finding.Error
	Warning = finding.Warning
)

// Finding is one fault, or one doubt: its Rule, Severity, File, Line, Object, Message and Remedy.
type Finding = finding.Finding

// Report is the result of a run. Its field Findings is sorted by file and line, and leaves out what was waived.
type Report lint.Report

// Merge joins reports into one.
func Merge(reports ...Report) Report { return Report(lint.Merge(innerReports(reports)...)) }

// Failed reports whether there is an error or, if strict, any finding.
func (r Report) Failed(strict bool) bool { return lint.Report(r).Failed(strict) }

// Waived counts the findings that waivers set aside.
func (r Report) Waived() int { return lint.Report(r).Waived() }

// Rules returns the names of the rules that had something to look at.
func (r Report) Rules() []string { return lint.Report(r).Rules() }

// Write prints r in one of the Formats. Empty means text.
func (r Report) Write(w io.Writer, format string) error { return lint.Report(r).Write(w, format) }

// WriteVerbose is Write, except that text shows every finding, and not only the first few of each rule.
func (r Report) WriteVerbose(w io.Writer, format string) error {
	return lint.Report(r).WriteVerbose(w, format)
}

// Baseline is the findings of an earlier report.
type Baseline struct{ inner format.Baseline }

// ReadBaseline reads a report that was written in the format sarif.
func ReadBaseline(sarif []byte) (Baseline, error) {
	inner, err := format.ReadBaseline(sarif)
	return Baseline{inner: inner}, err
}

// Since returns r without the findings that the baseline has, even if their lines have moved. Every format counts those.
func (r Report) Since(baseline Baseline) Report { return Report(lint.Report(r).Since(baseline.inner)) }

// Formats lists what Write can write.
func Formats() []string { return format.Names() }

func innerReports(reports []Report) []lint.Report {
	inner := make([]lint.Report, len(reports))
	for i, r := range reports {
		inner[i] = lint.Report(r)
	}
	return inner
}
