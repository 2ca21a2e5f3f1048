package chart

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/agones-operator/agones-olm/pkg/charttree"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/render"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Analysis is what an operator's chart renders under the example and every profile.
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

// Analyze renders an operator's chart as the controller would, with no cluster.
func Analyze(adapted fileset.Set, v version.Version, cfg *config.Config) (*Analysis, error) {
	profiles, err := Profiles(adapted, v, cfg)
	if err != nil {
		return nil, err
	}
	probe, err := NewProbe(adapted, v, cfg)
	if err != nil {
		return nil, err
	}

	analysis := &Analysis{}
	found := newFindings(probe)
	for i, profile := range profiles {
		renders, unstable, err := probe.exercise(profile)
		if err == nil {
			err = found.add(renders...)
		}
		if err != nil {
			return nil, fmt.Errorf("rendering the profile %s: %w", profile.Name, err)
		}
		if i == 0 {
			analysis.Generated = renders[0].State.GeneratedKeys()
		}
		analysis.Unstable = append(analysis.Unstable, unstable...)
	}
	// Helm's history is in Secrets, and so is the state if there is any.
	state := Object{GVK: schema.GroupVersionKind{Version: "v1", Kind: "Secret"}, Namespace: cfg.API.Namespace, Name: cfg.Chart.Name + "-certificates"}
	found.objects = append(found.objects, state)
	analysis.Objects, analysis.Lookups, analysis.Unreached = found.objects, found.lookups, probe.coverage.unreached()

	for _, name := range probe.chart.Settings.SharedSecrets {
		if !slices.ContainsFunc(analysis.Objects, func(o Object) bool { return o.GVK.Kind == "Secret" && o.Name == name }) {
			return nil, fmt.Errorf("adapt.sharedSecrets no longer applies: the chart renders no Secret %s", name)
		}
	}
	analysis.Defaults, err = probe.defaults(adapted)
	if err != nil {
		return nil, err
	}
	analysis.Stored, err = measure(adapted, found.largest)
	return analysis, err
}

func (p *Probe) defaults(adapted fileset.Set) (config.Values, error) {
	if len(p.parts) == 1 {
		return p.chart.Defaults(), nil
	}
	return charttree.Defaults(adapted, p.parts)
}

// exercise installs a profile, renders it again to see that it stays as it is, and upgrades it.
func (p *Probe) exercise(profile config.Profile) ([]*rendering, []Instability, error) {
	installed, err := p.install(profile)
	if err != nil {
		return nil, nil, err
	}
	second, err := p.again(installed)
	if err != nil {
		return nil, nil, err
	}
	renders := []*rendering{installed, second, p.upgrade(second)}

	changed := changedTemplates(installed, second)
	if len(changed) == 0 {
		return renders, nil, nil
	}
	third, err := p.again(second)
	if err != nil {
		return nil, nil, err
	}

	var unstable []Instability
	stillChanging := changedTemplates(second, third)
	for _, name := range changed {
		unstable = append(unstable, Instability{Template: p.sourceOf(name), Profile: profile.Name, Settles: !slices.Contains(stillChanging, name)})
	}
	return append(renders, third), unstable, nil
}

func changedTemplates(before, after *rendering) []string {
	byTemplate := func(r *rendering) map[string][]*unstructured.Unstructured {
		objects := map[string][]*unstructured.Unstructured{}
		for _, o := range r.Objects {
			objects[o.Template] = append(objects[o.Template], o.Unstructured)
		}
		return objects
	}
	was, is := byTemplate(before), byTemplate(after)

	both := maps.Clone(was)
	maps.Copy(both, is)
	delete(both, "") // the state only follows what the templates do
	return slices.DeleteFunc(slices.Sorted(maps.Keys(both)), func(name string) bool { return reflect.DeepEqual(was[name], is[name]) })
}

// findings gathers what many renders of one chart have shown.
type findings struct {
	probe   *Probe
	objects []Object
	lookups map[Lookup]bool
	// largest is the render with the most text.
	largest []render.Object

	// described spares a second look at the objects that renders share.
	described map[*unstructured.Unstructured]bool
}

func newFindings(p *Probe) *findings {
	return &findings{probe: p, lookups: map[Lookup]bool{}, described: map[*unstructured.Unstructured]bool{}}
}

// add passes over a render that is nil.
func (f *findings) add(renders ...*rendering) error {
	for _, r := range renders {
		if r == nil {
			continue
		}
		maps.Copy(f.lookups, r.cluster.lookups)
		if textSize(r.Objects) > textSize(f.largest) {
			f.largest = r.Objects
		}

		for _, rendered := range r.Objects {
			if f.described[rendered.Unstructured] {
				continue
			}
			f.described[rendered.Unstructured] = true

			rendered.Template = f.probe.sourceOf(rendered.Template)
			o, err := describe(rendered, f.probe.chart.Settings.CRDs)
			if err != nil {
				return err
			}
			if f.probe.shortLived[nameOf(rendered)] {
				o.Immutable = nil
			}
			f.objects = withObject(f.objects, o)
		}
	}
	return nil
}

func withObject(objects []Object, o Object) []Object {
	if slices.ContainsFunc(objects, func(known Object) bool { return known.Name == o.Name && reflect.DeepEqual(known, o) }) {
		return objects
	}
	return append(objects, o)
}
