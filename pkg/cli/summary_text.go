package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/check"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/internal/text"
	"github.com/agones-operator/agones-olm/pkg/pipeline"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// summaryText is a run's summary, as people read it.
type summaryText struct{ strings.Builder }

func (t *summaryText) linef(format string, args ...any) {
	fmt.Fprintf(&t.Builder, format+"\n", args...)
}

func (t *summaryText) describe(command string, flags *stageFlags, s *pipeline.Summary) {
	if s.DryRun {
		t.linef("Dry run: nothing was written. This is the plan.")
	}
	t.describeFiles(command, flags, s)
	if !s.Report.Failed(flags.Strict) {
		t.describeValidation(s.Report)
	}
	if s.Catalog != nil {
		t.describeImages(s)
	}
	t.describeWaiting(s.Waiting)
	t.describeDifferences(s)

	for _, note := range s.Notes {
		t.linef("Note:      %s", note)
	}
	for _, warning := range s.Warnings {
		t.linef("Warning:   %s", warning)
	}
}

func (t *summaryText) describeFiles(command string, flags *stageFlags, s *pipeline.Summary) {
	vendors := command == "vendor" || command == "release"
	if vendors && s.Charts > 0 {
		t.linef("Charts:    %d vendored, %d of them new", s.Charts, len(s.Vendored))
	}
	for _, v := range s.Pending {
		t.linef("Pending:   %s has no chart in the repository yet", v)
	}
	if len(s.NotBundled) > 0 {
		t.linef("Too old:   %s: not bundled, because %s", span(s.NotBundled), chart.ErrObsolete)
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

func (t *summaryText) describeValidation(report check.Report) {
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

func countByRule(findings []check.Finding) string {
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

func (t *summaryText) describeImages(s *pipeline.Summary) {
	var added []version.Version
	for _, p := range s.Published {
		added = append(added, p.Version)
	}

	switch {
	case s.DryRun:
		t.describePlanned(s.Published)
	case s.Layout != "":
		t.linef("Built:     %s, and the catalog, in %s", span(added), s.Layout)
		return
	case len(added) > 0:
		t.linef("Published: %s; %d from before", span(added), s.Kept)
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
}

func (t *summaryText) describePlanned(builds []pipeline.Published) {
	for _, build := range builds {
		if build.Adopted {
			t.linef("Adopt:     %s", build.BundleImage)
		} else {
			t.linef("Add:       %s and %s", build.OperatorImage, build.BundleImage)
		}
	}
}

func (t *summaryText) describeWaiting(waiting []graph.Waiting) {
	waitingFor := map[version.Line][]version.Version{}
	for _, w := range waiting {
		waitingFor[w.Missing] = append(waitingFor[w.Missing], w.Version)
	}
	for _, missing := range slices.SortedFunc(maps.Keys(waitingFor), version.Line.Compare) {
		t.linef("Waiting:   %s, because %s is missing. Release it, or list it under catalog.acceptGaps in the config", span(waitingFor[missing]), missing)
	}
}

func (t *summaryText) describeDifferences(s *pipeline.Summary) {
	if len(s.Drifted) == 0 {
		return
	}

	byParts := map[string][]version.Version{}
	for _, difference := range s.Differences {
		parts := strings.Join(difference.Parts, ", ")
		byParts[parts] = append(byParts[parts], difference.Version)
	}
	for _, parts := range slices.Sorted(maps.Keys(byParts)) {
		t.linef("Differs:   %s would come out differently today, in: %s", span(byParts[parts]), parts)
	}
	t.linef("           What is published stays. To ship the difference, list a rebuild such as %s under catalog.rebuilds in the config",
		s.Drifted[len(s.Drifted)-1].Rebuild)
}

func span(versions []version.Version) string {
	const listed = 4
	if len(versions) > listed {
		return fmt.Sprintf("%d versions from %s to %s", len(versions), versions[0], versions[len(versions)-1])
	}

	var names []string
	for _, v := range versions {
		names = append(names, v.String())
	}
	return strings.Join(names, ", ")
}
