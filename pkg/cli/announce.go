package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/pkg/text"
)

// GitHub refuses a release's notes above 125,000 characters, and a step's summary above 1 MiB.
const (
	maxNotes   = 120_000
	maxSummary = 1_000_000
)

// announce writes what a CI job passes on: each new version's notes and assets, and a summary of the run.
// GitHub's outputs come last, so that a later step can take them for a sign that all is there.
func (a *app) announce(ctx context.Context, flags *stageFlags, project *release.Project, s *release.Summary) error {
	if flags.announceDir == "" {
		return nil
	}
	news, newsErr := project.News(ctx, s, release.Origins{Registry: flags.Registry, Repo: flags.Repo})

	summary := runSummary(flags, s, news)
	files := fileset.Set{"summary.md": []byte(summary)}
	for _, each := range news {
		files[each.Version.String()+"/notes.md"] = []byte(clip(each.Notes.Markdown(), maxNotes))
		for name, data := range each.Assets {
			files[each.Version.String()+"/"+name] = data
		}
	}

	errs := []error{newsErr, appendTo(os.Getenv("GITHUB_STEP_SUMMARY"), summary)}
	for name, data := range files {
		errs = append(errs, fileset.WriteFile(filepath.Join(flags.announceDir, name), data))
	}
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("--announce: %w", err)
	}
	return appendTo(os.Getenv("GITHUB_OUTPUT"), stepOutputs(project.Config.Package, s, news))
}

// runSummary has the newest version first, which is the one to keep if there is no room for all.
func runSummary(flags *stageFlags, s *release.Summary, news []release.News) string {
	report := summaryText{}
	report.describe("release", flags, s)
	for _, failure := range s.Failed {
		report.linef("Error:     %s", failure.Error)
	}

	var out strings.Builder
	// Indented, it is a code block that no text can end.
	for line := range strings.Lines(text.Block(report.String())) {
		out.WriteString("    " + line)
	}
	for _, each := range slices.Backward(news) {
		out.WriteString("\n" + each.Notes.Markdown())
	}
	return clip(out.String(), maxSummary)
}

func clip(markdown string, limit int) string {
	if len(markdown) <= limit {
		return markdown
	}
	whole := markdown[:strings.LastIndexByte(markdown[:limit], '\n')+1]
	return whole + "\nThere is no room for the rest, which `agones-olm diff` shows.\n"
}

// stepOutputs has none for a run that has no published catalog to name.
func stepOutputs(pkg string, s *release.Summary, news []release.News) string {
	if s.DryRun || s.Catalog == nil || s.Catalog.Digest == "" {
		return ""
	}
	var versions []string
	for _, each := range news {
		versions = append(versions, each.Version.String())
	}
	return fmt.Sprintf("package=%s\nversions=%s\nhead=%s\ncatalog=%s\n",
		pkg, strings.Join(versions, " "), s.Catalog.Head, imageref.Pin(s.Catalog.Image, s.Catalog.Digest))
}

// appendTo does nothing for no name.
func appendTo(name, more string) error {
	if name == "" {
		return nil
	}
	file, err := os.OpenFile(name, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(more)
	return errors.Join(err, file.Close())
}
