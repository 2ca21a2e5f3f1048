package lint

import (
	"errors"
	"slices"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/pkg/lint/parallel"
	"github.com/agones-operator/agones-olm/pkg/lint/rules"
)

// additions checks what adding the report's bundles to each earlier catalog would do.
func (c *Checker) additions(bundles Report) Report {
	var reports []Report
	for _, earlier := range c.earlier {
		for _, a := range rules.Additions(earlier, bundles.checked) {
			isWhole := c.wants(rules.CatalogWithEdges{}) && c.fetchEnds(a)
			report := c.run(a)
			report.additions = a.Describe()
			if !isWhole {
				report.unchecked[finding.BlocksUpgrade] = true
			}
			reports = append(reports, report)
		}
	}
	return Merge(reports...)
}

// fetchEnds gets the published bundles that the new upgrades start from or lead to, and reports whether it has them all.
func (c *Checker) fetchEnds(a *rules.Addition) bool {
	var wanted []string
	for _, u := range a.Upgrades() {
		wanted = append(wanted, u.From.Name, u.To.Name)
	}
	slices.Sort(wanted)
	wanted = slices.DeleteFunc(slices.Compact(wanted), func(name string) bool { return a.Ends[name] != nil })

	type result struct {
		bundle *rules.CheckedBundle
		err    error
	}
	results := parallel.MapUpTo(load.PullsAtOnce, wanted, func(name string) (r result) {
		r.bundle, r.err = c.published(a.Published, name)
		return r
	})

	for i, name := range wanted {
		a.Ends[name], a.Missing[name] = results[i].bundle, results[i].err
	}
	return !slices.ContainsFunc(results, func(r result) bool { return r.err != nil })
}

func (c *Checker) published(p *load.Package, name string) (*rules.CheckedBundle, error) {
	i := slices.IndexFunc(p.Bundles, func(b load.Blob[declcfg.Bundle]) bool { return b.Value.Name == name })
	if i < 0 {
		return nil, errors.New("the catalog has no olm.bundle of that name")
	}
	b, err := load.ReadPublished(p.Bundles[i].Value, c.pull, c.cache)
	if err != nil {
		return nil, err
	}
	const forEdges = true
	return rules.Checked(b, forEdges), nil
}
