package check

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/internal/text"
)

func (r Report) writeText(w io.Writer) error {
	var out bytes.Buffer
	for _, f := range r.distinct() {
		fmt.Fprintf(&out, "%s: %s: %s [%s]\n    fix: %s\n", f.where(), f.Severity, text.Line(f.Message), f.Rule, text.Line(f.Remedy))
	}
	r.writeSummary(&out)
	_, err := out.WriteTo(w)
	return err
}

var (
	workflowData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	workflowProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

func (r Report) writeGitHub(w io.Writer) error {
	var out bytes.Buffer
	for _, f := range r.distinct() {
		fmt.Fprintf(&out, "::%s file=%s,line=%d,title=%s::%s\n", f.Severity, workflowProperty.Replace(text.Line(f.File)),
			max(f.Line, 1), workflowProperty.Replace(f.Rule), workflowData.Replace(text.Line(f.Message)+"\nFix: "+text.Line(f.Remedy)))
	}
	r.writeSummary(&out)
	_, err := out.WriteTo(w)
	return err
}

// distinct is for readers: where several rules find the same fault, it is shown once, under all their names.
func (r Report) distinct() []Finding {
	var shown []Finding
	for _, f := range slices.SortedFunc(slices.Values(r.Findings), compareFindings) {
		if n := len(shown) - 1; n >= 0 && shown[n].File == f.File && shown[n].Line == f.Line &&
			shown[n].Severity == f.Severity && shown[n].Message == f.Message {
			shown[n].Rule += ", " + f.Rule
			continue
		}
		shown = append(shown, f)
	}
	return shown
}

func (r Report) writeSummary(out *bytes.Buffer) {
	results, blocked := r.results(), 0
	for _, result := range results {
		if result.waived > 0 {
			fmt.Fprintln(out, result.waiver())
		}
		if result.blocked {
			blocked++
		}
	}
	if blocked > 0 {
		fmt.Fprintf(out, "%s %s.\n", text.Count(blocked, "rule"), notRun)
	}
	var subjects []string
	if r.bundleCount > 0 || r.catalogCount == 0 {
		subjects = append(subjects, text.Count(r.bundleCount, "bundle"))
	}
	if r.catalogCount > 0 {
		subjects = append(subjects, text.Count(r.catalogCount, "catalog"))
	}
	tally := map[Severity]int{}
	for _, f := range r.distinct() {
		tally[f.Severity]++
	}
	fmt.Fprintf(out, "Checked %s with %s: %s, %s.\n", strings.Join(subjects, " and "), text.Count(len(results), "rule"),
		text.Count(tally[Error], "error"), text.Count(tally[Warning], "warning"))
}

// where starts a line of output, so it must not look like a workflow command.
func (f Finding) where() string {
	file := text.Line(f.File)
	if strings.HasPrefix(strings.TrimSpace(file), ":") {
		file = "./" + file
	}
	return place{file, f.Line}.String()
}

// describe is a finding on one line, for formats that have no fields for its parts.
func (f Finding) describe() string {
	return fmt.Sprintf("%s: %s (fix: %s)", f.where(), text.Line(f.Message), text.Line(f.Remedy))
}
