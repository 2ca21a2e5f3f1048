package release

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/chartrepo"
	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// vendor takes the registry, which may be empty, only as a short cut to the CRDs of earlier versions.
func (p *Project) vendor(ctx context.Context, charts project.Charts, options ChartOptions, host string) (project.Vendoring, error) {
	repo, err := project.Origin{Repo: options.Repo, ProjectDir: p.Dir, Transport: p.Transport}.Repository(p.Config)
	if err != nil {
		return project.Vendoring{}, err
	}
	versions := options.Versions
	if versions.IsZero() {
		versions = p.Config.Chart.Versions
	}

	p.Progress.Say("Reading the chart repository " + repo.String())
	vendored, err := charts.Vendor(ctx, repo, versions)
	if ctx.Err() != nil {
		// An interrupted download is no fault of its version.
		vendored.Outcomes = slices.DeleteFunc(vendored.Outcomes, func(o chartrepo.Outcome) bool { return o.Err != nil })
	}
	if err != nil || p.Config.CRDs.HoldFrom == nil {
		return vendored, err
	}

	return inTempDir(func(scratch string) (project.Vendoring, error) {
		lineage := project.Lineage{Charts: charts, Repo: repo, Listed: vendored.Listed, Scratch: scratch, Published: p.publishedCRDs(host)}
		return vendored, lineage.Record(ctx)
	})
}

// publishedCRDs takes any failure for a version that is not published.
func (p *Project) publishedCRDs(host string) func(context.Context, version.Version) ([]crd.CRD, bool) {
	return func(ctx context.Context, v version.Version) ([]crd.CRD, bool) {
		if host == "" {
			return nil, false
		}

		reader := publish.ReaderFor(p.Config, host, p.Registry)
		pulled, err := reader.Pull(ctx, reader.Repos.BundleTag(v))
		if err != nil {
			return nil, false
		}
		found, err := bundle.Read(pulled.Files)
		if err != nil {
			return nil, false
		}
		return found.CRDs, true
	}
}

// chartLoan asks for the charts of some builds, which the project need not have and is not to keep.
type chartLoan struct {
	have   project.Charts
	builds []version.Version
	// repo overrides the config's, and host is as vendor takes it.
	repo, host string
	// scratch is the folder for a copy of the charts, if any is lacking.
	scratch string
}

func (r request) loan(builds []version.Version, scratch string) chartLoan {
	return chartLoan{have: r.Charts, builds: builds, repo: r.source.Repo, host: r.target.Registry, scratch: scratch}
}

// borrowCharts also says why each chart that is still lacking could not be fetched.
func (p *Project) borrowCharts(ctx context.Context, loan chartLoan) (charts project.Charts, lacking map[version.Version]error, err error) {
	var wanted []string
	for _, v := range loan.builds {
		if !loan.have.Has(v) {
			wanted = append(wanted, v.Upstream().String())
		}
	}
	if len(wanted) == 0 {
		return loan.have, nil, nil
	}

	versions, err := version.ParseRange(strings.Join(wanted, " || "))
	if err != nil {
		return project.Charts{}, nil, err
	}
	charts, err = loan.have.CopyTo(loan.scratch)
	if err != nil {
		return project.Charts{}, nil, err
	}
	vendored, failure := p.vendor(ctx, charts, ChartOptions{Repo: loan.repo, Versions: versions}, loan.host)

	refused := map[version.Version]error{}
	for _, outcome := range vendored.Outcomes {
		refused[outcome.Version] = outcome.Err
	}
	lacking = map[version.Version]error{}
	for _, v := range loan.builds {
		if !charts.Has(v) {
			lacking[v] = cmp.Or(refused[v.Upstream()], failure, fmt.Errorf("the chart repository no longer has %s", v.Upstream()))
		}
	}
	return charts, lacking, ctx.Err()
}
