package check

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/internal/yamldoc"
)

const (
	releaseConfigFile = "release-config.yaml"
	basicTemplate     = "olm.template.basic"
	semverTemplate    = "olm.semver"
	replacesMode      = "replaces-mode"
	semverMode        = "semver-mode"
)

type ciConfig struct {
	UpdateGraph string   `json:"updateGraph"`
	Reviewers   []string `json:"reviewers"`
	Merge       bool     `json:"merge"`
	FBC         struct {
		Enabled   bool              `json:"enabled"`
		Promotion string            `json:"version_promotion_strategy"`
		Mappings  []templateMapping `json:"catalog_mapping"`
	} `json:"fbc"`
}

type templateMapping struct {
	Template string   `json:"template_name"`
	Catalogs []string `json:"catalog_names"`
	Type     string   `json:"type"`
}

type releaseConfig struct {
	Merge          bool   `json:"merge"`
	DefaultChannel string `json:"defaultChannel"`
	Templates      []struct {
		Template       string   `json:"template_name"`
		Channels       []string `json:"channels"`
		DefaultChannel string   `json:"defaultChannel"`
		Replaces       string   `json:"replaces"`
		Skips          []string `json:"skips"`
		SkipRange      string   `json:"skipRange"`
	} `json:"catalog_templates"`
}

// settings is one of the community pipeline's own files.
type settings[T any] struct {
	document
	value T
	notes []yamldoc.Note
	err   error
}

// loadSettings returns nil if there is no such file.
func loadSettings[T any](fsys fs.FS, name, path string) *settings[T] {
	data, err := readFile(fsys, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	s := &settings[T]{document: document{file: shown(name, path)}, err: err}
	if s.err == nil {
		s.root, s.err = yamldoc.ParseOne(data)
	}
	if s.err == nil {
		s.notes, s.err = yamldoc.Decoder{}.Decode(s.root, &s.value)
	}
	return s
}

// faults reports what does not fit the types. Unknown keys are refused only beside the key closedBy.
func (s *settings[T]) faults(closedBy string) []Finding {
	if s.err != nil {
		return []Finding{s.line(0).failure(s.err)}
	}
	var found []Finding
	for _, n := range s.notes {
		switch {
		case n.Quirk == yamldoc.BareText:
			found = append(found, bareText(s.document, n, "the pipeline"))
		case n.Quirk == yamldoc.UnknownKey && slices.Contains(n.Known, closedBy):
			found = append(found, s.line(n.Node.Line).errorf("the key %q is not allowed here%s", n.Text, suggest(n.Text, n.Known)))
		}
	}
	return found
}

func distinctAndSome(list []string) bool {
	return len(list) > 0 && len(slices.Compact(slices.Sorted(slices.Values(list)))) == len(list)
}

func checkCISchema(s *submission) []Finding {
	if s.ci == nil {
		return []Finding{s.origin().warnf("there is no %s, so nobody is named as a reviewer", ciFile).remedy("Add it, with reviewers and with updateGraph or fbc.")}
	}
	found, ci := s.ci.faults("catalog_mapping"), s.ci.value
	if s.ci.err != nil {
		return found
	}
	if ci.Reviewers == nil {
		found = append(found, s.origin().warnf("no reviewers are named").remedy("List the GitHub users who may approve changes."))
	} else if len(ci.Reviewers) == 0 {
		found = append(found, s.ci.at("reviewers").errorf("reviewers must name at least one GitHub user"))
	}
	if s.usesFBC() {
		found = append(found, unknownUpdateGraph(s)...)
	}
	if !slices.Contains([]string{"", "review-needed", "always", "never"}, ci.FBC.Promotion) {
		found = append(found, s.ci.at("fbc.version_promotion_strategy").errorf("version_promotion_strategy must be review-needed, always or never, not %q", ci.FBC.Promotion))
	}
	for i, mapping := range ci.FBC.Mappings {
		if mapping.Template == "" || !distinctAndSome(mapping.Catalogs) {
			found = append(found, s.ci.at("fbc.catalog_mapping[%d]", i).errorf("a mapping needs template_name, and catalog_names with one or more different catalogs"))
		}
		if mapping.Type != basicTemplate && mapping.Type != semverTemplate {
			found = append(found, s.ci.at("fbc.catalog_mapping[%d].type", i).errorf("a mapping's type must be %s or %s, not %q", basicTemplate, semverTemplate, mapping.Type))
		}
	}
	return found
}

func unknownUpdateGraph(s *submission) []Finding {
	if mode := s.ci.value.UpdateGraph; mode != "" && mode != replacesMode && mode != semverMode {
		return []Finding{s.ci.at("updateGraph").errorf("updateGraph must be %s or %s, not %q", replacesMode, semverMode, mode)}
	}
	return nil
}

func checkCIUpgradeGraph(s *submission) []Finding {
	if s.ci == nil || s.ci.value.UpdateGraph == "" {
		return []Finding{s.origin().warnf("%s sets no updateGraph, so %s is assumed", ciFile, replacesMode)}
	}
	return unknownUpdateGraph(s)
}

func checkCatalogUsage(s *submission) []Finding {
	if s.ci == nil {
		return nil
	}
	var found []Finding
	first := map[string]int{}
	for i, mapping := range s.ci.value.FBC.Mappings {
		for j, name := range mapping.Catalogs {
			if other, taken := first[name]; !taken {
				first[name] = i
			} else if other != i {
				found = append(found, s.ci.at("fbc.catalog_mapping[%d].catalog_names[%d]", i, j).
					errorf("catalog %s is made from both %s and %s", name, s.ci.value.FBC.Mappings[other].Template, mapping.Template))
			}
		}
	}
	return found
}

func checkReleaseConfigSchema(b *bundle) []Finding {
	config := b.releaseConfig
	if config == nil {
		return nil
	}
	found := config.faults("catalog_templates")
	if config.err == nil && len(config.value.Templates) == 0 {
		found = append(found, config.at("catalog_templates").errorf("catalog_templates must list at least one template"))
	}
	for i, t := range config.value.Templates {
		if t.Template == "" || !distinctAndSome(t.Channels) {
			found = append(found, config.at("catalog_templates[%d]", i).errorf("a template needs template_name, and channels with one or more different names"))
		}
		if t.Skips != nil && !distinctAndSome(t.Skips) {
			found = append(found, config.at("catalog_templates[%d].skips", i).errorf("skips must have one or more different names"))
		}
	}
	return found
}

func checkReleaseConfig(b *bundle) []Finding {
	config := b.releaseConfig
	if config == nil || b.submission == nil {
		return nil
	}
	if !b.submission.usesFBC() {
		return []Finding{config.at("").errorf("%s is for file-based catalogs, which %s does not turn on", releaseConfigFile, ciFile).remedy("Set fbc.enabled, or remove the file.")}
	}
	var found []Finding
	mappings := b.submission.ci.value.FBC.Mappings
	for i, t := range config.value.Templates {
		m := slices.IndexFunc(mappings, func(m templateMapping) bool { return m.Template == t.Template })
		if m < 0 {
			found = append(found, config.at("catalog_templates[%d].template_name", i).errorf("template %q is not in the catalog_mapping of %s", t.Template, ciFile))
			continue
		}
		for j, name := range t.Channels {
			if mappings[m].Type == semverTemplate && !slices.Contains([]string{"Candidate", "Fast", "Stable"}, name) {
				found = append(found, config.at("catalog_templates[%d].channels[%d]", i, j).errorf("a semver template has no channel %q", name).remedy("Use Candidate, Fast or Stable."))
			}
		}
	}
	return found
}
