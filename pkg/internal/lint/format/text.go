package format

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/internal/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/internal/text"
)

// writeLines writes each fault in the given form, then a summary.
func writeLines(w io.Writer, r Report, form func(finding.Finding) string) error {
	faults := distinct(r.Findings)

	var out bytes.Buffer
	for _, f := range faults {
		fmt.Fprintln(&out, form(f))
	}
	writeOmissions(&out, r.Results)
	fmt.Fprintln(&out, summary(r, faults))

	_, err := out.WriteTo(w)
	return err
}

func textLines(f finding.Finding) string {
	where := finding.PlaceOf(f).Printable()
	return fmt.Sprintf("%s: %s: %s [%s]\n    fix: %s", where, f.Severity, text.Line(f.Message), f.Rule, text.Line(f.Remedy))
}

// The escapes of GitHub's workflow commands.
var (
	workflowData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	workflowProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

func workflowCommand(f finding.Finding) string {
	file := workflowProperty.Replace(text.Line(f.File))
	title := workflowProperty.Replace(f.Rule)
	message := workflowData.Replace(text.Line(f.Message) + "\nFix: " + text.Line(f.Remedy))
	return fmt.Sprintf("::%s file=%s,line=%d,title=%s::%s", f.Severity, file, max(f.Line, 1), title, message)
}

// distinct is for readers: where several rules find the same fault, it is shown once, under all their names.
func distinct(findings []finding.Finding) []finding.Finding {
	var shown []finding.Finding
	for _, f := range slices.SortedFunc(slices.Values(findings), finding.Compare) {
		last := len(shown) - 1
		if last >= 0 && sameFault(shown[last], f) {
			shown[last].Rule += ", " + f.Rule
		} else {
			shown = append(shown, f)
		}
	}
	return shown
}

func sameFault(a, b finding.Finding) bool {
	return finding.PlaceOf(a) == finding.PlaceOf(b) && a.Severity == b.Severity && a.Message == b.Message
}

// writeOmissions says what the findings leave out.
func writeOmissions(out *bytes.Buffer, results []Result) {
	blocked := 0
	for _, result := range results {
		for _, w := range result.Waived {
			if w.Count > 0 {
				fmt.Fprintln(out, w.describe(result.Rule))
			}
		}
		if result.Blocked {
			blocked++
		}
	}
	if blocked > 0 {
		fmt.Fprintf(out, "%s %s.\n", text.Count(blocked, "rule"), notRun)
	}
}

func summary(r Report, faults []finding.Finding) string {
	var subjects []string
	if r.Bundles > 0 || r.Catalogs == 0 {
		subjects = append(subjects, text.Count(r.Bundles, "bundle"))
	}
	if r.Catalogs > 0 {
		subjects = append(subjects, text.Count(r.Catalogs, "catalog"))
	}

	count := map[finding.Severity]int{}
	for _, f := range faults {
		count[f.Severity]++
	}

	return fmt.Sprintf("Checked %s with %s: %s, %s.",
		strings.Join(subjects, " and "),
		text.Count(len(r.Results), "rule"),
		text.Count(count[finding.Error], "error"),
		text.Count(count[finding.Warning], "warning"))
}
