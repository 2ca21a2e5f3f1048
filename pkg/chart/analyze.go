package chart

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	helmchart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Analysis is what an adapted chart renders under the example and every profile.
type Analysis struct {
	// Objects holds each distinct object of every render, hooks included.
	Objects []Object
	Lookups map[Lookup]bool
	// Defaults are the chart's default values.
	Defaults config.Values
	// Unstable lists where a render differed from the one before it.
	Unstable []Instability
	// Unreached lists the lines that name a kind, an image, a hook or a permission, and that no render wrote.
	Unreached []SourceLine
	Stored    Storage
}

// Instability is a template whose output changed although nothing else did.
type Instability struct{ Template, Profile string }

// Images returns every image that the chart can run, in order.
func (a *Analysis) Images() []string {
	var images []string
	for _, o := range a.Objects {
		images = append(images, o.Images...)
	}
	slices.Sort(images)
	return slices.Compact(images)
}

// analyzer carries one chart through its renders.
type analyzer struct {
	Analysis
	cfg      *config.Config
	chart    *helmchart.Chart
	coverage *coverage
	// seen spares parsing the documents that the profiles share.
	seen    map[string]*parsed
	largest string
}

// Analyze renders an adapted chart as the operator would, with no cluster.
func Analyze(adapted fileset.Set, v version.Version, cfg *config.Config) (*Analysis, error) {
	var s settings
	if err := json.Unmarshal(adapted[settingsFile], &s); err != nil {
		return nil, fmt.Errorf("%s: %w", settingsFile, err)
	}
	marked, coverage := markLines(adapted, s.Templates)
	c, err := load(marked)
	if err != nil {
		return nil, err
	}

	a := &analyzer{
		Analysis: Analysis{Defaults: c.Values, Lookups: map[Lookup]bool{}},
		cfg:      cfg,
		chart:    c,
		coverage: coverage,
		seen:     map[string]*parsed{},
	}
	if err := a.renderProfiles(adapted, v); err != nil {
		return nil, err
	}
	for _, name := range s.SharedSecrets {
		if !slices.ContainsFunc(a.Objects, func(o Object) bool { return o.GVK.Kind == "Secret" && o.Name == name }) {
			return nil, fmt.Errorf("adapt.sharedSecrets no longer applies: the chart renders no Secret %s", name)
		}
	}

	analysis := a.Analysis
	analysis.Unreached = coverage.unreached()
	analysis.Stored, err = measure(adapted, a.largest)
	return &analysis, err
}

// The revisions of a Helm release that a profile's renders start from.
const (
	installed = 1
	upgraded  = 2
)

func (a *analyzer) renderProfiles(adapted fileset.Set, v version.Version) error {
	example := config.Profile{Name: "example", Values: a.cfg.API.Example}
	if err := a.settle(example, installed); err != nil {
		return fmt.Errorf("rendering the profile %s: %w", example.Name, err)
	}

	for _, profile := range a.cfg.Profiles {
		if !profile.Versions.Spans(v) {
			continue
		}
		if profile.AllFeatureGates {
			values, err := withAllGates(profile.Values, adapted, a.cfg.Chart.FeatureGates)
			if err != nil {
				return err
			}
			profile.Values = values
		}
		// Only an upgrade has the delete hooks.
		if err := a.settle(profile, upgraded); err != nil {
			return fmt.Errorf("rendering the profile %s: %w", profile.Name, err)
		}
	}
	return nil
}

// settle renders a profile, then again with the first render's objects in the cluster, and compares the two.
func (a *analyzer) settle(profile config.Profile, revision int) error {
	live := &cluster{lookups: a.Lookups}
	before, err := a.apply(live, profile, revision)
	if err != nil {
		return err
	}
	after, err := a.apply(live, profile, revision+1)
	if err != nil {
		return err
	}

	// Arming the delete hooks is the one upgrade that may follow an install.
	hasHooks := slices.ContainsFunc(live.objects, func(o *parsed) bool { return o.Hook != "" })
	if revision == installed && hasHooks {
		before = after
		after, err = a.apply(live, profile, revision+2)
		if err != nil {
			return err
		}
	}

	for _, template := range slices.Sorted(maps.Keys(after)) {
		if before[template] != after[template] {
			a.Unstable = append(a.Unstable, Instability{template, profile.Name})
		}
	}
	return nil
}

// apply renders one revision into live, and returns each template's text.
func (a *analyzer) apply(live *cluster, profile config.Profile, revision int) (map[string]string, error) {
	funcs := live.funcs()
	funcs[coverFunction] = a.coverage.reach
	rendered, err := render(a.chart, a.cfg, profile.Values, revision, funcs)
	if err != nil {
		return nil, err
	}
	manifest := rendered[a.chart.Name()+"/"+templatesDir+"release.yaml"]
	if len(manifest) > len(a.largest) {
		a.largest = manifest
	}
	texts := byTemplate(manifest)
	live.objects = nil
	for _, template := range slices.Sorted(maps.Keys(texts)) {
		for _, doc := range documents(texts[template]) {
			o, err := a.object(template, doc)
			if err != nil {
				return nil, fmt.Errorf("%s%s: %w", templatesDir, template, err)
			}
			if o != nil {
				live.objects = append(live.objects, o)
			}
		}
	}
	return texts, nil
}

// object parses a document, and adds it to the analysis if no render has had it yet. It gives nil for only comments.
func (a *analyzer) object(template, doc string) (*parsed, error) {
	if o, known := a.seen[doc]; known {
		return o, nil
	}
	// The name is cut from the whole manifest, which the analysis would otherwise keep in memory.
	o, err := parseObject(strings.Clone(template), doc)
	if err != nil {
		return nil, err
	}

	a.seen[doc] = o
	if o != nil {
		a.Objects = append(a.Objects, o.Object)
	}
	return o, nil
}
