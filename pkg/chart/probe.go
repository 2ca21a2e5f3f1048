package chart

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"
	"time"

	"github.com/agones-operator/agones-olm/pkg/charttree"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/render"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Probe renders an operator's chart as the controller would, with no cluster. It is not safe for concurrent use.
type Probe struct {
	cfg     *config.Config
	version version.Version
	chart   *render.Chart
	parts   []charttree.Part

	coverage     *coverage
	seesUpgrades bool
	cache        render.Cache
	// certificates are those of the first install. With them, later ones take one pass of the templates and not two.
	certificates render.State
	generator    fakeGenerator
	// shortLived is the set of the objects that belong to one revision, such as a Job with a random name.
	shortLived map[string]bool
}

// NewProbe readies a chart for many renders.
func NewProbe(adapted fileset.Set, v version.Version, cfg *config.Config) (*Probe, error) {
	settings, err := render.ReadSettings(adapted)
	if err != nil {
		return nil, err
	}
	coverage := newCoverage(adapted, settings.RendersCRDs)
	chart, err := render.LoadObserved(adapted, coverage.mark, template.FuncMap{coverFunction: coverage.reach})
	if err != nil {
		return nil, err
	}
	parts, err := charttree.Parts(adapted)
	if err != nil {
		return nil, err
	}

	return &Probe{cfg: cfg, version: v, chart: chart, parts: parts, coverage: coverage, seesUpgrades: chart.SeesUpgrades(), shortLived: map[string]bool{}}, nil
}

// Install returns the Objects, Lookups and Unreached lines of one profile's install, and of its first upgrade.
func (p *Probe) Install(profile config.Profile) (*Analysis, error) {
	clear(p.coverage.reached)
	installed, err := p.install(profile)
	if err != nil {
		return nil, err
	}

	found := newFindings(p)
	if err := found.add(installed, p.upgrade(installed)); err != nil {
		return nil, err
	}
	return &Analysis{Objects: found.objects, Lookups: found.lookups, Unreached: p.coverage.unreached()}, nil
}

// Lines returns every line that can be among the Unreached.
func (p *Probe) Lines() []SourceLine { return slices.Clone(p.coverage.lines) }

// rendering is a render with what it was given.
type rendering struct {
	*render.Result
	in      render.Input
	cluster *fakeCluster
}

func (p *Probe) install(profile config.Profile) (*rendering, error) {
	in, err := InputFor(profile, p.chart.Settings.CRDs, p.version, p.cfg)
	if err != nil {
		return nil, err
	}
	in.Values, in.State, in.Generator, in.Cache = p.chart.ValuesOf(in.Values), p.certificates, &p.generator, &p.cache

	installed, err := p.render(in, nil)
	if err == nil && p.certificates == nil {
		p.certificates = installed.State.NamedCertificates()
	}
	return installed, err
}

// again renders as the controller does after a restart, with the objects of the render before in the cluster.
func (p *Probe) again(before *rendering) (*rendering, error) {
	in := before.in
	in.IsUpgrade, in.State, in.Notes = true, before.State, before.Notes
	return p.render(in, before.Objects)
}

// upgrade renders the revision that an edit would make. It gives nil if that cannot differ, or if the chart refuses it,
// as one does that wants to be told its password again.
func (p *Probe) upgrade(before *rendering) *rendering {
	if !p.seesUpgrades && len(before.State.GeneratedKeys()) == 0 {
		return nil
	}

	in := before.in
	in.IsUpgrade, in.State = true, before.State
	in.Values = maps.Clone(in.Values)
	in.Values["operator"] = map[string]any(config.Values(in.Values["operator"].(map[string]any)).With("managedBy", "an edit"))
	in.Now = in.Now.AddDate(1, 1, 1).Add(time.Hour + time.Minute + time.Second)
	upgraded, err := p.render(in, before.Objects)
	if err != nil {
		return nil
	}

	for _, pair := range [][2]*rendering{{before, upgraded}, {upgraded, before}} {
		for _, o := range pair[0].Objects {
			if !slices.ContainsFunc(pair[1].Objects, func(other render.Object) bool { return nameOf(other) == nameOf(o) }) {
				p.shortLived[nameOf(o)] = true
			}
		}
	}
	return upgraded
}

func nameOf(o render.Object) string { return o.GetKind() + " " + o.GetName() }

func (p *Probe) render(in render.Input, live []render.Object) (*rendering, error) {
	cluster := newFakeCluster(p.cfg.API.Namespace)
	cluster.objects, in.Cluster = live, cluster

	ctx, cancel := withTimeLimit()
	defer cancel()
	result, err := p.chart.Render(ctx, in)
	if located, isLocated := errors.AsType[render.TemplateError](err); isLocated {
		return nil, TemplateError{Template: p.sourceOf(charttree.NameOf(located.File)), Line: located.Line, Message: located.Message}
	}
	if err != nil {
		return nil, err
	}
	return &rendering{Result: result, in: in, cluster: cluster}, nil
}

// sourceOf gives the template behind a name that has a subchart's alias.
func (p *Probe) sourceOf(name string) string {
	if !strings.HasPrefix(name, "charts/") {
		return name
	}
	prefix, rest := charttree.Split(name)
	for _, part := range p.parts {
		if part.Prefix() == prefix {
			return part.Dir + rest
		}
	}
	return name
}

// TemplateError is a render that failed at a line of an upstream template.
type TemplateError struct {
	Template string
	Line     int
	Message  string
}

func (e TemplateError) Error() string {
	return fmt.Sprintf("%s:%d: %s", charttree.FileOf(e.Template), e.Line, e.Message)
}
