package chart

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/charttree"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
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
	// Generated holds the keys under which the example's passwords and the like are kept, in order.
	Generated []string
}

// Instability is a template whose output changed although nothing else did.
type Instability struct {
	Template, Profile string
	// Settles says that the render after that was the same again.
	Settles bool
}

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
	probe *Probe
	// listed is the set of Objects.
	listed  map[*parsed]bool
	largest string
}

// Analyze renders an adapted chart as the operator would, with no cluster.
func Analyze(adapted fileset.Set, v version.Version, cfg *config.Config) (*Analysis, error) {
	if analysis, err := analyze(adapted, v, cfg, (*Probe).parsingOnce); err == nil {
		return analysis, nil
	}
	// Only a render by itself gives Helm's own words for a failure.
	return analyze(adapted, v, cfg, parsingEachTime)
}

func parsingEachTime(_ *Probe, work func() error) error { return work() }

func analyze(adapted fileset.Set, v version.Version, cfg *config.Config, parsing func(*Probe, func() error) error) (*Analysis, error) {
	probe, err := NewProbe(adapted, v, cfg)
	if err != nil {
		return nil, err
	}
	a := &analyzer{
		Analysis: Analysis{Defaults: probe.chart.Values, Lookups: map[Lookup]bool{}},
		probe:    probe,
		listed:   map[*parsed]bool{},
	}
	if len(probe.parts) > 1 {
		a.Defaults, err = charttree.Defaults(adapted, probe.parts)
		if err != nil {
			return nil, err
		}
	}

	if err := parsing(probe, func() error { return a.renderProfiles(adapted) }); err != nil {
		return nil, err
	}
	for _, name := range probe.settings.SharedSecrets {
		if !slices.ContainsFunc(a.Objects, func(o Object) bool { return o.GVK.Kind == "Secret" && o.Name == name }) {
			return nil, fmt.Errorf("adapt.sharedSecrets no longer applies: the chart renders no Secret %s", name)
		}
	}

	analysis := a.Analysis
	analysis.Unreached = probe.coverage.unreached()
	analysis.Stored, err = measure(adapted, a.largest)
	return &analysis, err
}

// The revisions of a Helm release that a profile's renders start from.
const (
	installed = 1
	upgraded  = 2
)

func (a *analyzer) renderProfiles(adapted fileset.Set) error {
	cfg := a.probe.cfg
	example := config.Profile{Name: "example", Values: cfg.API.Example}
	live, err := a.settle(example, installed)
	if err != nil {
		return fmt.Errorf("rendering the profile %s: %w", example.Name, err)
	}
	a.Generated = generatedKeys(live)

	// Under the first driver, only an upgrade has the delete hooks.
	start := upgraded
	if a.probe.settings.Driver == secondDriver {
		start = installed
	}
	for _, profile := range cfg.Profiles {
		if !profile.Versions.Spans(a.probe.version) {
			continue
		}
		if profile.AllFeatureGates {
			profile.Values, err = withAllGates(profile.Values, adapted, cfg.Chart.FeatureGates)
			if err != nil {
				return err
			}
		}
		if _, err := a.settle(profile, start); err != nil {
			return fmt.Errorf("rendering the profile %s: %w", profile.Name, err)
		}
	}
	return nil
}

// settle renders a profile, then again with the first render's objects in the cluster, and compares the two.
func (a *analyzer) settle(profile config.Profile, revision int) (*cluster, error) {
	live := a.probe.newCluster(a.Lookups)
	isInstall := revision == installed
	var before, after map[string]string
	renderNext := func() error {
		manifest, err := a.probe.apply(live, profile, revision)
		revision++
		before, after = after, byTemplate(manifest)
		a.note(manifest, live)
		return err
	}

	for range 2 {
		if err := renderNext(); err != nil {
			return nil, err
		}
	}
	// Arming the delete hooks is the one upgrade that may follow an install.
	hasHooks := slices.ContainsFunc(live.objects, func(o *parsed) bool { return o.Hook != "" })
	if isInstall && hasHooks && a.probe.settings.Driver != secondDriver {
		if err := renderNext(); err != nil {
			return nil, err
		}
	}

	changed := changedTemplates(before, after)
	if len(changed) == 0 {
		return live, nil
	}
	err := renderNext()
	for _, name := range changed {
		unstable := Instability{Template: a.probe.sourceOf(name), Profile: profile.Name, Settles: before[name] == after[name]}
		a.Unstable = append(a.Unstable, unstable)
	}
	return live, err
}

// note adds the objects that no render has had yet.
func (a *analyzer) note(manifest string, live *cluster) {
	if len(manifest) > len(a.largest) {
		a.largest = manifest
	}
	for _, o := range live.objects {
		if !a.listed[o] {
			a.listed[o] = true
			a.Objects = append(a.Objects, o.Object)
		}
	}
}

func changedTemplates(before, after map[string]string) []string {
	both := maps.Clone(before)
	maps.Copy(both, after)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(both)), func(name string) bool { return before[name] == after[name] })
}

// isGeneratedKey reports whether a key of the kept Secret holds a value, and not a certificate or what one was made from.
func isGeneratedKey(key string) bool {
	return strings.HasPrefix(key, "generated.") && !slices.Contains([]string{".crt", ".key", ".inputs"}, path.Ext(key))
}

func generatedKeys(live *cluster) []string {
	var keys []string
	for _, o := range live.objects {
		data := yamldoc.Get(o.node, "data")
		if o.Template != driverTemplate || data == nil {
			continue
		}
		for pair := range slices.Chunk(data.Content, 2) {
			if isGeneratedKey(pair[0].Value) {
				keys = append(keys, pair[0].Value)
			}
		}
	}
	return keys
}
