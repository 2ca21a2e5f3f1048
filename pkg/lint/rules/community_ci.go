package rules

import (
	"slices"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// The types of catalog template, and the values of updateGraph.
const (
	basicTemplate  = "olm.template.basic"
	semverTemplate = "olm.semver"
	replacesMode   = "replaces-mode"
	semverMode     = "semver-mode"
)

// typeFaults reports what does not fit the types. Unknown keys are refused only beside the key closedBy.
func typeFaults[T any](s *load.Settings[T], closedBy string) []finding.Finding {
	if s.Err != nil {
		return []finding.Finding{s.Failure(s.Err)}
	}

	var found []finding.Finding
	for _, n := range s.Notes {
		switch {
		case n.Quirk == yamldoc.BareText:
			found = append(found, s.BareText(n, "the pipeline"))
		case n.Quirk == yamldoc.UnknownKey && slices.Contains(n.Known, closedBy):
			at := s.Line(n.Node.Line)
			found = append(found, at.Errorf("the key %q is not allowed here%s", n.Text, finding.Suggest(n.Text, n.Known)))
		}
	}
	return found
}

// isSet reports whether list has at least one name, and none twice.
func isSet(list []string) bool {
	distinct := slices.Compact(slices.Sorted(slices.Values(list)))
	return len(list) > 0 && len(distinct) == len(list)
}

func checkCISchema(s *Submission) []finding.Finding {
	ci := s.CI
	if ci == nil {
		doubt := s.Origin().Warnf("there is no %s, so nobody is named as a reviewer", load.CIFile)
		return []finding.Finding{doubt.WithRemedy("Add it, with reviewers and with updateGraph or fbc.")}
	}
	found := typeFaults(ci, "catalog_mapping")
	if ci.Err != nil {
		return found
	}

	switch {
	case ci.Value.Reviewers == nil:
		found = append(found, s.Origin().Warnf("no reviewers are named").WithRemedy("List the GitHub users who may approve changes."))
	case len(ci.Value.Reviewers) == 0:
		found = append(found, ci.At("reviewers").Errorf("reviewers must name at least one GitHub user"))
	}

	// Without file-based catalogs, check_ci_upgrade_graph reports it.
	if s.UsesFBC() {
		found = append(found, unknownUpdateGraph(ci)...)
	}
	return append(found, fbcFaults(ci)...)
}

func fbcFaults(ci *load.Settings[load.CIConfig]) []finding.Finding {
	var found []finding.Finding
	if promotion := ci.Value.FBC.Promotion; !slices.Contains([]string{"", "review-needed", "always", "never"}, promotion) {
		at := ci.At("fbc.version_promotion_strategy")
		found = append(found, at.Errorf("version_promotion_strategy must be review-needed, always or never, not %q", promotion))
	}

	for i, mapping := range ci.Value.FBC.Mappings {
		if mapping.Template == "" || !isSet(mapping.Catalogs) {
			at := ci.At("fbc.catalog_mapping[%d]", i)
			found = append(found, at.Errorf("a mapping needs template_name, and catalog_names with one or more different catalogs"))
		}
		if mapping.Type != basicTemplate && mapping.Type != semverTemplate {
			at := ci.At("fbc.catalog_mapping[%d].type", i)
			found = append(found, at.Errorf("a mapping's type must be %s or %s, not %q", basicTemplate, semverTemplate, mapping.Type))
		}
	}
	return found
}

func unknownUpdateGraph(ci *load.Settings[load.CIConfig]) []finding.Finding {
	mode := ci.Value.UpdateGraph
	if mode == "" || mode == replacesMode || mode == semverMode {
		return nil
	}
	return []finding.Finding{ci.At("updateGraph").Errorf("updateGraph must be %s or %s, not %q", replacesMode, semverMode, mode)}
}

func checkCIUpgradeGraph(s *Submission) []finding.Finding {
	if s.CI == nil || s.CI.Value.UpdateGraph == "" {
		return []finding.Finding{s.Origin().Warnf("%s sets no updateGraph, so %s is assumed", load.CIFile, replacesMode)}
	}
	return unknownUpdateGraph(s.CI)
}

func checkCatalogUsage(s *Submission) []finding.Finding {
	if s.CI == nil {
		return nil
	}
	mappings := s.CI.Value.FBC.Mappings

	var found []finding.Finding
	firstMapping := map[string]int{}
	for i, mapping := range mappings {
		for j, name := range mapping.Catalogs {
			first, taken := firstMapping[name]
			switch {
			case !taken:
				firstMapping[name] = i
			case first != i:
				at := s.CI.At("fbc.catalog_mapping[%d].catalog_names[%d]", i, j)
				found = append(found, at.Errorf("catalog %s is made from both %s and %s", name, mappings[first].Template, mapping.Template))
			}
		}
	}
	return found
}
