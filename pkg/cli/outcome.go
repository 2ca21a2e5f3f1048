package cli

import (
	"encoding/json"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/version"
)

func addReportFlag(cmd *cobra.Command, into *string) {
	cmd.Flags().StringVarP(into, "output", "o", "text", "`format`: text, or json")
}

func checkReportFormat(format string) error {
	if format != "text" && format != "json" {
		return usagef("there is no output format %q; choose from text, json", format)
	}
	return nil
}

// report is what a command that works on a published catalog returns.
type report interface{ Common() *release.Outcome }

// printReport writes the chosen format to stdout, and returns the command's error. With JSON, people get the text on stderr.
func (a *app) printReport(format string, r report, describe func(*summaryText), failure error) error {
	a.progress.clear()
	outcome := r.Common()

	forPeople := a.stdout
	var jsonErr error
	if format == "json" {
		forPeople = a.stderr
		if failure != nil {
			outcome.Error = failure.Error()
		}
		encoder := json.NewEncoder(a.stdout)
		encoder.SetIndent("", "  ")
		jsonErr = encoder.Encode(r)
	}

	out := summaryText{}
	if outcome.DryRun && failure == nil {
		out.linef("Dry run: nothing was written. This is the plan.")
	}
	describe(&out)
	out.describeRemarks(outcome.Notes, outcome.Warnings)
	_, textErr := io.WriteString(forPeople, text.Block(out.String()))
	return errors.Join(failure, jsonErr, textErr)
}

// abort reports a command that could not begin. A script that asked for a report gets one, whatever went wrong.
func (a *app) abort(format string, failure error) error {
	outcome := release.NewOutcome(false)
	return a.printReport(format, &outcome, func(*summaryText) {}, failure)
}

func (t *summaryText) describeCatalog(c *release.CatalogImage, dryRun bool) {
	switch {
	case c == nil:
	case !c.Updated:
		t.linef("Catalog:   %s is up to date, at %s", c.Image, c.Digest)
	case dryRun && c.Head == version.Version{}:
		t.linef("Catalog:   %s would move", c.Image)
	case dryRun:
		t.linef("Catalog:   %s would move to one whose head is %s", c.Image, c.Head)
	default:
		t.linef("Catalog:   %s, and for good %s", c.Image, c.Permanent)
	}
}
