package rules

import (
	"path"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/charttree"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
)

// Parts of the names of a generated bundle's files.
const (
	csvInName = ".clusterserviceversion."
	crdInName = ".crd."
)

// Release is one of the project's own versions: what its chart renders, beside its bundle.
type Release struct {
	// Dir is the bundle's folder, and Archive the vendored chart, as findings name them.
	Dir, Archive string
	Config       *config.Config
	// Err says why the chart could not be adapted or rendered. The fields below it are then unset.
	Err      error
	Analysis *chart.Analysis
	Bundle   *bundle.Bundle
}

// Origin is the chart's archive.
func (r *Release) Origin() finding.Place { return finding.In(r.Archive) }

// Usable reports whether the chart was rendered.
func (r *Release) Usable() bool { return r.Err == nil }

// template is the place of a whole template of the chart.
func (r *Release) template(name string) finding.Place {
	return finding.In(path.Join(r.Archive, charttree.FileOf(name)))
}

func (r *Release) csv() finding.Place {
	for _, name := range r.Bundle.Files.Names() {
		if strings.Contains(name, csvInName) {
			return finding.In(finding.Join(r.Dir, name))
		}
	}
	return finding.In(r.Dir)
}

func (r *Release) install() v1alpha1.StrategyDetailsDeployment {
	return r.Bundle.CSV.Spec.InstallStrategy.StrategySpec
}

// Edge is an upgrade from one of the project's own versions to another.
type Edge struct {
	From, To *bundle.Summary
	// CRDs serves all the edges of a run.
	CRDs *crd.Comparer
	// RepeatsCRDs says that another edge has the same changes to CRDs, and reports them.
	RepeatsCRDs bool
}

// Origin is the later chart's archive.
func (e Edge) Origin() finding.Place { return finding.In(e.To.Archive) }

// Usable is true, since only a bundle that was read has a summary.
func (e Edge) Usable() bool { return true }

func (e Edge) csv() finding.Place { return finding.In(e.To.CSVFile) }

// onEdge makes a check of an Edge. A Release passes it, so that a project with one version can select the rule too.
func onEdge(check func(Edge) []finding.Finding) Check {
	return Either(On(check), On(func(*Release) []finding.Finding { return nil }))
}
