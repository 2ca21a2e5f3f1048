package release

import (
	"path"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/charttree"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/rule"
)

// Parts of the names of a generated bundle's files.
const (
	csvInName = ".clusterserviceversion."
	crdInName = ".crd."
)

// Release is one of the project's own versions: what its chart renders, beside its bundle. pkg/check exports it.
type Release struct {
	// Dir is the bundle's folder, and Archive the vendored chart, as findings name them.
	Dir, Archive string
	Config       *config.Config
	// Err says why the chart could not be adapted or rendered. The fields below it are then unset.
	Err      error
	Analysis *chart.Analysis
	Bundle   *bundle.Bundle
	// Previous is the release that clusters upgrade from, if there is one.
	Previous *Release
}

// Version is the subject of every rule of the suite.
type Version struct{ *Release }

// Origin is the chart's archive.
func (v Version) Origin() finding.Place { return finding.In(v.Archive) }

// Usable reports whether the chart was rendered.
func (v Version) Usable() bool { return v.Err == nil }

// Edge is an upgrade from one release to another. Either may lack its Analysis.
type Edge struct{ From, To *Release }

// Origin is the later chart's archive.
func (e Edge) Origin() finding.Place { return finding.In(e.To.Archive) }

// Usable reports whether both bundles are known.
func (e Edge) Usable() bool { return e.From.Err == nil && e.To.Err == nil }

// onEdge makes a check that takes an Edge, and also a Version, for the edge that leads to it.
func onEdge(check func(Edge) []finding.Finding) rule.Check {
	return rule.Either(rule.On(check), rule.On(func(v Version) []finding.Finding { return v.sincePrevious(check) }))
}

func (v Version) sincePrevious(check func(Edge) []finding.Finding) []finding.Finding {
	if v.Previous == nil {
		return nil
	}
	return check(Edge{From: v.Previous, To: v.Release})
}

// template is the place of a whole template of the chart.
func (r *Release) template(name string) finding.Place {
	return finding.In(path.Join(r.Archive, charttree.FileOf(name)))
}

// manifest is the place of the bundle's first file whose name has the given part.
func (r *Release) manifest(part string) finding.Place {
	for _, name := range r.Bundle.Files.Names() {
		if strings.Contains(name, part) {
			return finding.In(finding.Join(r.Dir, name))
		}
	}
	return finding.In(r.Dir)
}

func (r *Release) csv() finding.Place { return r.manifest(csvInName) }

func (r *Release) install() v1alpha1.StrategyDetailsDeployment {
	return r.Bundle.CSV.Spec.InstallStrategy.StrategySpec
}

// objects returns what the chart renders, as far as that is known.
func (r *Release) objects() []chart.Object {
	if r.Analysis == nil {
		return nil
	}
	return r.Analysis.Objects
}

// ownAPI describes the resource that the operator watches, which a generated CSV lists before the chart's CRDs.
func (r *Release) ownAPI() v1alpha1.CRDDescription {
	owned := r.Bundle.CSV.Spec.CustomResourceDefinitions.Owned
	if len(owned) == 0 {
		return v1alpha1.CRDDescription{}
	}
	return owned[0]
}
