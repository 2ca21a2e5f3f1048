package chart

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/render"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Registries hold operators of the first generation for good, and upgrades from them are checked like any other.
// Such an operator's chart is a plain Helm chart, whose one template writes all objects, and the Secret of its state.
const (
	firstGenerationSettings = "olm/settings.json"
	firstGenerationTemplate = "templates/release.yaml"
	// templateMarker comes before the name of each upstream template, and its text.
	templateMarker = "---\n# Template: "
)

// AnalyzePublished gives at least what the rules about an upgrade read of a published operator's chart.
func AnalyzePublished(published fileset.Set, v version.Version, cfg *config.Config) (*Analysis, error) {
	if published[firstGenerationSettings] == nil {
		return Analyze(published, v, cfg)
	}

	profiles, err := Profiles(published, v, cfg)
	if err != nil {
		return nil, err
	}
	chart, err := render.Load(published)
	if err != nil {
		return nil, err
	}
	crds, err := firstGenerationCRDs(published)
	if err != nil {
		return nil, err
	}

	analysis := &Analysis{}
	parsed := render.Documents{}
	for i, profile := range profiles {
		in, err := InputFor(profile, crds, v, cfg)
		if err != nil {
			return nil, err
		}
		objects, err := renderFirstGeneration(chart, in, parsed)
		if err != nil {
			return nil, fmt.Errorf("rendering the profile %s: %w", profile.Name, err)
		}

		for _, rendered := range objects {
			if i == 0 && rendered.GetKind() == "Secret" && rendered.GetName() == render.StateSecret(in.Release).Name {
				analysis.Generated = render.StateOf(rendered.Object).GeneratedKeys()
			}
			o, err := describe(rendered, crds)
			if err != nil {
				return nil, err
			}
			analysis.Objects = withObject(analysis.Objects, o)
		}
	}
	return analysis, nil
}

func firstGenerationCRDs(adapted fileset.Set) ([]render.CRD, error) {
	var settings struct{ CRDs []render.CRD }
	if err := json.Unmarshal(adapted[firstGenerationSettings], &settings); err != nil {
		return nil, fmt.Errorf("%s: %w", firstGenerationSettings, err)
	}
	return settings.CRDs, nil
}

func renderFirstGeneration(chart *render.Chart, in render.Input, parsed render.Documents) ([]render.Object, error) {
	ctx, cancel := withTimeLimit()
	defer cancel()
	texts, err := chart.RenderTexts(ctx, in)
	if err != nil {
		return nil, err
	}

	var objects []render.Object
	for _, part := range strings.Split(texts.Files[firstGenerationTemplate], templateMarker)[1:] {
		name, text, _ := strings.Cut(part, "\n")
		more, err := parsed.Parse(strings.Clone(name), text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		objects = append(objects, more...)
	}
	return objects, nil
}
