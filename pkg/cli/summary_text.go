package cli

import (
	"fmt"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/internal/text"
	"github.com/agones-operator/agones-olm/pkg/pipeline"
	"github.com/agones-operator/agones-olm/pkg/version"
)

type summaryText struct{ strings.Builder }

func (t *summaryText) linef(format string, args ...any) {
	fmt.Fprintf(&t.Builder, format+"\n", args...)
}

func (t *summaryText) describe(command string, flags *stageFlags, s *pipeline.Summary) {
	if s.DryRun {
		t.linef("Dry run: nothing was written. This is the plan.")
	}
	if (command == "vendor" || command == "release") && s.Charts > 0 {
		t.linef("Charts:    %d vendored, %d of them new", s.Charts, len(s.Vendored))
	}
	for _, v := range s.Pending {
		t.linef("Pending:   %s has no chart in the repository yet", v)
	}
	if len(s.NotBundled) > 0 {
		t.linef("Too old:   %s: not bundled, because %s", span(s.NotBundled), chart.ErrObsolete)
	}
	if (command == "generate" || command == "release") && s.Bundles > 0 {
		t.linef("Bundles:   %d, with %s changed", s.Bundles, text.Count(len(s.Changed), "path"))
	}
	for i := 0; flags.Check && i < len(s.Changed); i++ {
		t.linef("Drift:     %s", s.Changed[i])
	}
	if rules := len(s.Report.Rules()); rules > 0 && !s.Report.Failed(flags.Strict) {
		t.linef("Validated: %d rules, no errors, %s", rules, text.Count(len(s.Report.Findings), "warning"))
	}
	t.describeImages(s)
	waiting := map[version.Line][]version.Version{}
	for _, w := range s.Waiting {
		waiting[w.Missing] = append(waiting[w.Missing], w.Version)
	}
	for _, w := range s.Waiting {
		if group := waiting[w.Missing]; group[0] == w.Version {
			t.linef("Waiting:   %s, because %s is missing. Release it, or list it under catalog.acceptGaps in the config", span(group), w.Missing)
		}
	}
	var drifted []version.Version
	for _, d := range s.Drifted {
		drifted = append(drifted, d.Version)
	}
	if len(drifted) > 0 {
		t.linef("Differs:   %s would come out differently today, and what is published stays. To ship the difference, list a rebuild such as %s under catalog.rebuilds in the config",
			span(drifted), s.Drifted[len(drifted)-1].Rebuild)
	}
	for _, note := range s.Notes {
		t.linef("Note:      %s", note)
	}
}

func (t *summaryText) describeImages(s *pipeline.Summary) {
	if s.Catalog == nil {
		return
	}
	var added []version.Version
	for _, p := range s.Published {
		added = append(added, p.Version)
		if s.DryRun && p.Adopted {
			t.linef("Adopt:     %s", p.BundleImage)
		} else if s.DryRun {
			t.linef("Add:       %s and %s", p.OperatorImage, p.BundleImage)
		}
	}
	switch {
	case s.DryRun:
	case s.Layout != "":
		t.linef("Built:     %s, and the catalog, in %s", span(added), s.Layout)
		return
	case len(added) > 0:
		t.linef("Published: %s; %d from before", span(added), s.Kept)
	default:
		t.linef("Published: nothing new; %d from before", s.Kept)
	}
	switch c := s.Catalog; {
	case !c.Updated:
		t.linef("Catalog:   %s is up to date, at %s", c.Image, c.Digest)
	case s.DryRun:
		t.linef("Catalog:   %s would move to one with %s", c.Image, text.Count(s.Kept+len(added), "version"))
	default:
		t.linef("Catalog:   %s, and for good %s", c.Image, c.Permanent)
	}
}

func span(versions []version.Version) string {
	const listed = 4
	if len(versions) > listed {
		return fmt.Sprintf("%d versions from %s to %s", len(versions), versions[0], versions[len(versions)-1])
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(versions), "[]"), " ", ", ")
}
