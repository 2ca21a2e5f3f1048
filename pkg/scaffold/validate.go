package scaffold

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/charttree"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/rules"
	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/text"
)

// archive is the name of the chart in findings, from which their files are cut back to the chart's own.
const archive = "chart.tgz"

// validateAndWaive adds to the config the waivers that the version needs, and gives all other errors.
func (s *scaffolder) validateAndWaive() error {
	waivers, err := s.validate()
	s.cfg.Waivers = append(s.cfg.Waivers, waivers...)
	return err
}

// validate releases the version in the scratch project, from the config as it is written. It returns the waivers that
// the config lacks for what the operator can live with, and all other errors.
func (s *scaffolder) validate() ([]config.Waiver, error) {
	made, err := s.generate()
	if err != nil {
		return nil, err
	}
	s.rendered = made.Analysis.Objects

	checker, err := lint.New(lint.Options{})
	if err != nil {
		return nil, err
	}
	report := lint.Merge(
		checker.Bundle("bundle", made.Bundle.Files.FS()),
		checker.Release(&rules.Release{Dir: "bundle", Archive: archive, Config: made.Config, Analysis: made.Analysis, Bundle: made.Bundle}),
	)

	var waivers []config.Waiver
	var errs []error
	for _, f := range report.Findings {
		if f.Severity != finding.Error {
			continue
		}
		f.File = strings.TrimPrefix(f.File, archive+"/")
		waiver, canWaive := s.waiverFor(f, report.Findings, made.Analysis)
		switch {
		case !canWaive:
			errs = append(errs, errorOf(f))
		case !isWaived(waiver, s.cfg.Waivers) && !isWaived(waiver, waivers):
			waivers = append(waivers, waiver)
		}
	}
	return waivers, errors.Join(append(errs, s.checkExampleFitsCRDs())...)
}

// isWaived overlooks the reason, whose line numbers differ between versions.
func isWaived(w config.Waiver, waivers []config.Waiver) bool {
	return slices.ContainsFunc(waivers, func(other config.Waiver) bool {
		return other.Rule == w.Rule && other.File == w.File && other.Object == w.Object
	})
}

func (s *scaffolder) generate() (*project.Source, error) {
	files, err := configFiles(s.cfg, s.version)
	if err != nil {
		return nil, err
	}
	if err := files.WriteDir(filepath.Join(s.scratch, "config")); err != nil {
		return nil, err
	}
	cfg, err := config.Load(s.scratch, s.cfg.Chart.Name)
	if err != nil {
		return nil, err
	}
	charts, err := project.OpenCharts(s.scratch, cfg)
	if err != nil {
		return nil, err
	}
	return charts.Generate(s.ctx, s.version)
}

func errorOf(f finding.Finding) error {
	place := f.File
	if f.Line > 0 {
		place = fmt.Sprint(f.File, ":", f.Line)
	}
	return fmt.Errorf("%s: %s (%s). %s", place, f.Message, f.Rule, f.Remedy)
}

// waiverFor reports false for a finding that the operator cannot live with.
func (s *scaffolder) waiverFor(f finding.Finding, all []finding.Finding, analysis *chart.Analysis) (config.Waiver, bool) {
	template := charttree.NameOf(f.File)
	waiver := config.Waiver{Rule: f.Rule, File: s.onlyFile(f.File)}
	switch f.Rule {
	case "profiles-complete":
		waiver.Reason = unreachedReason(template, analysis)
	case "rbac-narrow":
		waiver.File, waiver.Object = "", f.Object
		waiver.Reason = excessReason(f.Object, all, analysis)
	case "renders-stable":
		neverSettles := func(u chart.Instability) bool { return u.Template == template && !u.Settles }
		if !slices.ContainsFunc(analysis.Unstable, neverSettles) {
			waiver.Reason = "It reads what the first revision has made, so a second follows, as with a second helm upgrade."
		}
	}
	return waiver, waiver.Reason != "" && waiver.File+waiver.Object != ""
}

// onlyFile gives a pattern that no subchart's file of the same name fits too.
func (s *scaffolder) onlyFile(file string) string {
	if slices.ContainsFunc(s.files.Names(), func(other string) bool { return strings.HasSuffix(other, "/"+file) }) {
		return "*.tgz/" + file
	}
	return file
}

func unreachedReason(template string, analysis *chart.Analysis) string {
	lines := slices.DeleteFunc(slices.Clone(analysis.Unreached), func(line chart.SourceLine) bool { return line.Template != template })
	where := fmt.Sprint("line ", lines[0].Line)
	if len(lines) > 1 {
		where += " and " + text.Count(len(lines)-1, "other")
	}

	return "No profile reaches " + where + ". " + costOf(lines, analysis)
}

func costOf(unreached []chart.SourceLine, analysis *chart.Analysis) string {
	cost := "The operator has the rights for its kinds anyway."
	for _, line := range unreached {
		key, value, _ := strings.Cut(strings.TrimLeft(line.Text, "- "), ":")
		isKnownKind := key == "kind" && slices.ContainsFunc(analysis.Objects, func(o chart.Object) bool {
			return o.GVK.Kind == strings.TrimSpace(value)
		})
		switch {
		case isKnownKind:
		case key == "image":
			cost = "An image from there is not in relatedImages."
		default:
			return "A spec that needs a right from there is refused."
		}
	}
	return cost
}

// excessCost is what one of the rule's complaints comes to.
type excessCost struct{ complaint, cost string }

var excessCosts = []excessCost{
	{"a wildcard", "It has a wildcard, which the operator must hold to grant it."},
	{"a right to write CRDs", "It may write CRDs, so the operator may too, though it never does."},
	{"a right to bind any role", "It may bind any role, so the operator may too."},
	{"a right to gain more rights", "It may gain more rights, so the operator may too."},
}

func excessReason(object string, all []finding.Finding, analysis *chart.Analysis) string {
	if slices.ContainsFunc(analysis.Objects, func(o chart.Object) bool { return o.Aggregates && object == "ClusterRole/"+o.Name }) {
		return "It is aggregated, so the operator may escalate it: put any right into the role of this name."
	}

	var costs []string
	for _, excess := range excessCosts {
		applies := func(f finding.Finding) bool {
			return f.Object == object && strings.Contains(f.Message, excess.complaint)
		}
		if slices.ContainsFunc(all, applies) {
			costs = append(costs, excess.cost)
		}
	}
	return strings.Join(costs, " ")
}

// summary counts what the config has.
func (s *scaffolder) summary() []string {
	images := (&chart.Analysis{Objects: s.objects}).Images()

	var found []string
	for _, count := range []struct {
		n    int
		noun string
	}{
		{len(s.parts) - 1, "subchart"}, {len(s.crds), "CRD"}, {len(images), "image"}, {len(s.cfg.Adapt.Hooks), "hook"},
		{len(s.cfg.Profiles), "profile"},
	} {
		if count.n > 0 {
			found = append(found, text.Count(count.n, count.noun))
		}
	}
	return found
}
