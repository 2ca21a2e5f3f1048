package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// summaryText is a run's summary, as people read it.
type summaryText struct{ strings.Builder }

func (t *summaryText) linef(format string, args ...any) {
	fmt.Fprintf(&t.Builder, format+"\n", args...)
}

func (t *summaryText) describe(command string, flags *stageFlags, s *release.Summary) {
	if s.DryRun {
		t.linef("Dry run: nothing was written. This is the plan.")
	}
	t.describeFiles(command, flags, s)
	if !s.Report.Failed(flags.Strict) {
		t.describeValidation(s.Report)
	}
	t.describeTests(s.Tests)
	if s.Catalog != nil {
		t.describeImages(s)
	}
	for _, change := range s.CatalogChanges {
		t.linef("Change:    %s", change)
	}
	t.describeRebuilt(s.Rebuilt)
	t.describeWaiting(s.Waiting)
	t.describeDifferences(s)
	t.describeRemarks(s.Notes, s.Warnings)
}

func (t *summaryText) describeRemarks(notes, warnings []string) {
	for _, note := range notes {
		t.linef("Note:      %s", note)
	}
	for _, warning := range warnings {
		t.linef("Warning:   %s", warning)
	}
}

func (t *summaryText) describeFiles(command string, flags *stageFlags, s *release.Summary) {
	vendors := command == "vendor" || command == "release"
	if vendors && s.Charts > 0 {
		t.linef("Charts:    %d vendored, %d of them new", s.Charts, len(s.Vendored))
	}
	for _, v := range s.Pending {
		t.linef("Pending:   %s has no chart in the repository yet", v)
	}
	if len(s.NotBundled) > 0 {
		t.linef("Too old:   %s: not bundled, because %s", text.Span(s.NotBundled), chart.ErrObsolete)
	}

	generates := command == "generate" || command == "release"
	if generates && s.Bundles > 0 {
		t.linef("Bundles:   %d, with %s changed", s.Bundles, text.Count(len(s.Changed), "path"))
	}
	if flags.Check {
		for _, changed := range s.Changed {
			t.linef("Drift:     %s", changed)
		}
	}
}

func (t *summaryText) describeValidation(report lint.Report) {
	rules := len(report.Rules())
	if rules == 0 {
		return
	}

	line := fmt.Sprintf("Validated: %d rules, no errors, %s", rules, text.Count(len(report.Findings), "warning"))
	if len(report.Findings) > 0 {
		line += " (" + countByRule(report.Findings) + ")"
	}
	if waived := report.Waived(); waived > 0 {
		line += fmt.Sprintf(", %s waived", text.Count(waived, "finding"))
	}
	t.linef("%s", line)
}

func countByRule(findings []finding.Finding) string {
	counts := map[string]int{}
	for _, finding := range findings {
		counts[finding.Rule]++
	}
	var parts []string
	for _, rule := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[rule], rule))
	}
	return strings.Join(parts, ", ")
}

func (t *summaryText) describeImages(s *release.Summary) {
	var added []version.Version
	for _, p := range s.Published {
		added = append(added, p.Version)
	}

	switch {
	case s.DryRun:
		t.describePlanned(s.Published)
	case s.Layout != "":
		t.linef("Built:     %s, and the catalog, in %s", text.Span(added), s.Layout)
		return
	case len(added) > 0:
		t.linef("Published: %s; %d from before", text.Span(added), s.Kept)
	default:
		t.linef("Published: nothing new; %d from before", s.Kept)
	}

	switch c := s.Catalog; {
	case !c.Updated && len(s.Failed) > 0:
		t.linef("Catalog:   %s is unchanged, at %s", c.Image, c.Digest)
	case !c.Updated:
		t.linef("Catalog:   %s is up to date, at %s", c.Image, c.Digest)
	case s.DryRun:
		t.linef("Catalog:   %s would move to one with %s", c.Image, text.Count(s.Kept+len(added), "version"))
	default:
		t.linef("Catalog:   %s, and for good %s", c.Image, c.Permanent)
	}
	if s.Catalog.SignedBy != "" {
		t.linef("Key:       %s", s.Catalog.SignedBy)
	}
}

func (t *summaryText) describePlanned(builds []release.Published) {
	for _, build := range builds {
		if build.Adopted {
			t.linef("Adopt:     %s", build.BundleImage)
		} else {
			t.linef("Add:       %s and %s", build.OperatorImage, build.BundleImage)
		}
	}
}

func (t *summaryText) describeRebuilt(rebuilt []release.Rebuilt) {
	var followers []version.Version
	var after *version.Version
	for _, each := range rebuilt {
		if each.After == nil {
			t.linef("Rebuild:   %s, because another run has taken the tags of %s for other images", each.Version, each.Replaces)
			continue
		}
		followers, after = append(followers, each.Version), each.After
	}

	if len(followers) > 0 {
		t.linef("Rebuild:   %s, so that no upgrade from %s leads to an older operator", text.Span(followers), after)
	}
}

func (t *summaryText) describeWaiting(waiting []graph.Waiting) {
	waitingFor := map[version.Line][]version.Version{}
	for _, w := range waiting {
		waitingFor[w.Missing] = append(waitingFor[w.Missing], w.Version)
	}
	for _, missing := range slices.SortedFunc(maps.Keys(waitingFor), version.Line.Compare) {
		t.linef("Waiting:   %s, because %s is missing. Release it, or list it under catalog.acceptGaps in the config", text.Span(waitingFor[missing]), missing)
	}
}

func (t *summaryText) describeDifferences(s *release.Summary) {
	if len(s.Drifted) == 0 {
		return
	}

	byParts := map[string][]version.Version{}
	for _, difference := range s.Differences {
		parts := strings.Join(difference.Parts, ", ")
		byParts[parts] = append(byParts[parts], difference.Version)
	}
	for _, parts := range slices.Sorted(maps.Keys(byParts)) {
		t.linef("Differs:   %s would come out differently today, in: %s", text.Span(byParts[parts]), parts)
	}
	t.linef("           What is published stays. To ship the difference, run \"agones-olm rebuild\", or list a rebuild such as %s under catalog.rebuilds in the config",
		s.Drifted[len(s.Drifted)-1].Rebuild)
}
