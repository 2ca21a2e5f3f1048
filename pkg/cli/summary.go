package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/check"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/internal/text"
	"github.com/agones-operator/agones-olm/pkg/pipeline"
)

// printSummary writes the chosen format to stdout. With any but text, people still get the text, on stderr.
func (a *app) printSummary(command string, flags *stageFlags, cfg *config.Config, s *pipeline.Summary) error {
	a.progress.clear()
	var err error
	forPeople := a.stderr
	switch flags.output {
	case "text":
		forPeople = a.stdout
	case "json":
		err = writeSummaryJSON(a.stdout, s)
	default:
		err = s.Report.Write(a.stdout, flags.output)
	}
	if s.Report.Failed(flags.Strict) {
		err = errors.Join(err, s.Report.Write(forPeople, "text"))
	}
	out := summaryText{}
	out.describe(command, flags, s)
	if next := a.nextCommand(command, flags, cfg, s); next != "" && len(s.Failed) == 0 {
		out.linef("Next: %s", next)
	}
	_, writeErr := io.WriteString(forPeople, text.Block(out.String()))
	if err = errors.Join(err, writeErr); err != nil || len(s.Failed) == 0 {
		return err
	}
	for _, failure := range s.Failed {
		subject := failure.Stage
		if failure.Version != nil {
			subject += " " + failure.Version.String()
		}
		a.progress.Say(fmt.Sprintf("Error: %s: %s", subject, strings.ReplaceAll(failure.Error, "\n", "\n  ")))
	}
	return errReported
}

func writeSummaryJSON(w io.Writer, s *pipeline.Summary) error {
	type finding struct {
		Rule     string         `json:"rule"`
		Severity check.Severity `json:"severity"`
		File     string         `json:"file"`
		Line     int            `json:"line"`
		Message  string         `json:"message"`
		Remedy   string         `json:"remedy"`
	}
	findings := []finding{}
	for _, f := range s.Report.Findings {
		findings = append(findings, finding{f.Rule, f.Severity, f.File, f.Line, f.Message, f.Remedy})
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		*pipeline.Summary
		Findings []finding `json:"findings"`
	}{s, findings})
}
