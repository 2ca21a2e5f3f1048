package chart

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/agones-operator/agones-olm/pkg/charttree"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Probe renders an adapted chart as the operator would, with no cluster. It is not safe for concurrent use.
type Probe struct {
	cfg      *config.Config
	version  version.Version
	settings settings
	origins  map[string]string
	parts    []charttree.Part

	marked   fileset.Set
	chart    *helmchart.Chart
	coverage *coverage
	standIns standIns
	// seen spares parsing the documents that renders share.
	seen map[string][]*parsed
	// live is the cluster of the render in hand.
	live *cluster
	// inLoop renders during parsingOnce.
	inLoop func(top common.Values) string
}

// NewProbe readies a chart for many renders.
func NewProbe(adapted fileset.Set, v version.Version, cfg *config.Config) (*Probe, error) {
	p := &Probe{cfg: cfg, version: v, seen: map[string][]*parsed{}}
	if err := json.Unmarshal(adapted[settingsFile], &p.settings); err != nil {
		return nil, fmt.Errorf("%s: %w", settingsFile, err)
	}
	p.origins = p.settings.origins(adapted)
	p.marked, p.coverage = markLines(adapted, p.origins, p.settings)

	var err error
	p.chart, err = load(p.marked)
	if err != nil {
		return nil, err
	}
	if p.settings.Driver == secondDriver {
		p.parts, err = charttree.Parts(adapted)
	}
	return p, err
}

// Install returns the Objects, Lookups and Unreached lines of one profile's first render.
func (p *Probe) Install(profile config.Profile) (*Analysis, error) {
	clear(p.coverage.reached)
	p.standIns = standIns{}
	live := p.newCluster(map[Lookup]bool{})
	if _, err := p.apply(live, profile, installed); err != nil {
		return nil, err
	}

	analysis := &Analysis{Lookups: live.lookups, Unreached: p.coverage.unreached()}
	for _, o := range live.objects {
		analysis.Objects = append(analysis.Objects, o.Object)
	}
	return analysis, nil
}

// Lines returns every line that can be among the Unreached.
func (p *Probe) Lines() []SourceLine { return slices.Clone(p.coverage.lines) }

func (p *Probe) newCluster(lookups map[Lookup]bool) *cluster {
	return &cluster{namespace: p.cfg.API.Namespace, lookups: lookups}
}

// apply renders one revision into live, and returns its manifest.
func (p *Probe) apply(live *cluster, profile config.Profile, revision int) (string, error) {
	manifest, err := p.manifest(live, profile, revision)
	if err != nil {
		return "", err
	}

	texts := byTemplate(manifest)
	live.objects = nil
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		template := p.sourceOf(name)
		for _, doc := range documents(texts[name]) {
			objects, err := p.objects(template, doc)
			if err != nil {
				return "", fmt.Errorf("%s: %w", charttree.FileOf(template), err)
			}
			live.objects = append(live.objects, objects...)
		}
	}
	return manifest, nil
}

func (p *Probe) manifest(live *cluster, profile config.Profile, revision int) (string, error) {
	p.live = live
	r := request{values: profile.Values, revision: revision}
	if p.inLoop != nil {
		top, err := contextOf(p.chart, p.cfg, r)
		if err != nil {
			return "", err
		}
		return p.inLoop(top), nil
	}

	r.funcs = p.funcs()
	run := p.renderFirst
	if p.settings.Driver == secondDriver {
		run = p.renderSecond
	}
	rendered, err := run(r, profile)
	return rendered[p.chart.Name()+"/"+templatesDir+driverTemplate], err
}

func (p *Probe) funcs() template.FuncMap {
	funcs := p.standIns.funcs()
	maps.Copy(funcs, yamlFuncs)
	funcs[coverFunction] = p.coverage.reach
	funcs["lookup"] = func(apiVersion, kind, namespace, name string) (map[string]any, error) {
		return p.live.lookup(apiVersion, kind, namespace, name)
	}
	return funcs
}

func (p *Probe) renderFirst(r request, _ config.Profile) (map[string]string, error) {
	return render(p.chart, p.cfg, r)
}

func (p *Probe) renderSecond(r request, profile config.Profile) (rendered map[string]string, err error) {
	r.asController = true
	r.values, err = asFile(r.values)
	if err != nil {
		return nil, err
	}
	r.capabilities, err = capabilitiesOf(profile, p.settings.CRDs, p.version, p.cfg)
	if err != nil {
		return nil, err
	}

	c := p.chart
	if len(p.parts) > 1 {
		c, err = load(p.marked)
		if err != nil {
			return nil, err
		}
	}

	failure := &locator{origins: p.origins, parts: p.parts}
	maps.Copy(r.funcs, failure.funcs())
	rendered, err = render(c, p.cfg, r)
	if err != nil {
		return nil, failure.locate(err)
	}
	return rendered, nil
}

// sourceOf gives the template behind a name in the manifest, which has a subchart's alias.
func (p *Probe) sourceOf(name string) string {
	for _, place := range p.settings.Places {
		if place.Name == name {
			return place.Source
		}
	}
	// The name is cut from the whole manifest, which the analysis would otherwise keep in memory.
	return strings.Clone(name)
}

func (p *Probe) objects(template, doc string) ([]*parsed, error) {
	if objects, known := p.seen[doc]; known {
		return objects, nil
	}
	objects, err := parseObjects(template, doc)
	if err != nil {
		return nil, err
	}

	for _, o := range objects {
		for _, c := range p.settings.CRDs {
			if c.Group == o.GVK.Group && c.Kind == o.GVK.Kind {
				o.plural, _, _ = strings.Cut(c.Name, ".")
			}
		}
	}
	p.seen[doc] = objects
	return objects, nil
}
