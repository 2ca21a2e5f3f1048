package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/pkg/text"
)

// printSummary writes the chosen format to stdout. With any but text, people still get the text, on stderr.
func (a *app) printSummary(command string, flags *stageFlags, cfg *config.Config, s *release.Summary) error {
	a.progress.clear()

	var errs []error
	forPeople := a.stderr
	switch flags.output {
	case "text":
		forPeople = a.stdout
	case "json":
		errs = append(errs, writeSummaryJSON(a.stdout, s))
	default:
		errs = append(errs, s.Report.WriteWithTests(a.stdout, flags.output, asLintTests(s.Tests)))
	}
	if s.Report.Failed(flags.Strict) {
		errs = append(errs, s.Report.Write(forPeople, "text"))
	}

	out := summaryText{}
	out.describe(command, flags, s)
	if next := a.nextCommand(command, flags, cfg, s); next != "" && len(s.Failed) == 0 {
		out.linef("Next: %s", next)
	}
	_, err := io.WriteString(forPeople, text.Block(out.String()))
	if err := errors.Join(append(errs, err)...); err != nil {
		return err
	}
	return a.printFailures(s.Failed)
}

func (a *app) printFailures(failures []release.Failure) error {
	if len(failures) == 0 {
		return nil
	}
	for _, failure := range failures {
		subject := failure.Stage
		if failure.Version != nil {
			subject += " " + failure.Version.String()
		}
		a.progress.Say(fmt.Sprintf("Error: %s: %s", subject, strings.ReplaceAll(failure.Error, "\n", "\n  ")))
	}
	return errReported
}

func writeSummaryJSON(w io.Writer, s *release.Summary) error {
	type row struct {
		Rule     string           `json:"rule"`
		Severity finding.Severity `json:"severity"`
		File     string           `json:"file"`
		Line     int              `json:"line"`
		Message  string           `json:"message"`
		Remedy   string           `json:"remedy"`
	}
	findings := []row{}
	for _, f := range s.Report.Findings {
		findings = append(findings, row{f.Rule, f.Severity, f.File, f.Line, f.Message, f.Remedy})
	}

	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		*release.Summary
		Findings []row `json:"findings"`
		Waived   int   `json:"waived"`
	}{s, findings, s.Report.Waived()})
}
