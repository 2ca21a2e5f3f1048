package lint

import (
	"github.com/agones-operator/agones-olm/pkg/internal/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/internal/lint/load"
	"github.com/agones-operator/agones-olm/pkg/internal/lint/parallel"
	"github.com/agones-operator/agones-olm/pkg/internal/lint/rules/catalog"
	"github.com/agones-operator/agones-olm/pkg/internal/lint/rules/community"
	"github.com/agones-operator/agones-olm/pkg/internal/lint/rules/validator"
	"github.com/agones-operator/agones-olm/pkg/internal/lint/upgrade"
)

// Bundle checks one bundle.
func (c *Checker) Bundle(b *load.Bundle) Report {
	report := c.Run(b, validator.For(b))
	report.bundles = 1
	if b.Usable() {
		report.summaries = []catalog.Summary{catalog.Summarize(b)}
	}
	if b.Usable() && c.keepsEnds {
		report.ends = []*upgrade.End{upgrade.EndOf(b)}
	}
	return report
}

// Catalog checks the only catalog of a run, and compares its entries with the bundles that the reports are about.
func (c *Checker) Catalog(loaded *load.Catalog, bundles ...Report) Report {
	return c.catalog(loaded, bundles, false)
}

func (c *Checker) catalog(loaded *load.Catalog, bundles []Report, amongOthers bool) Report {
	withBundles := catalog.WithBundles{Catalog: loaded}
	withEdges := catalog.WithEdges{Catalog: loaded}
	for _, r := range bundles {
		withEdges.Ends = append(withEdges.Ends, r.ends...)
		withBundles.Bundles = append(withBundles.Bundles, r.summaries...)
	}
	withEarlier := catalog.WithEarlier{Catalog: loaded, Earlier: c.earlier, AmongOthers: amongOthers}

	report := c.Run(loaded, withBundles, withEdges, withEarlier)
	report.catalogs = 1
	return report
}

// Operator checks an operator's folder, and the bundle in its folder named only, or all its bundles if that is empty.
func (c *Checker) Operator(operator *load.OperatorFolder, only string) Report {
	folders := operator.BundleFolders()
	// The other bundles are read only for the rules that compare them.
	if only != "" && !c.wants(&community.Submission{}) {
		folders = []string{only}
	}
	if len(folders) == 0 {
		fault := finding.In(operator.Name).Errorf("the folder holds no bundle").
			WithRemedy("Add a folder for each version, with manifests/ and metadata/.")
		return c.Bundle(load.UnreadableBundle(operator.Name, fault))
	}

	type checked struct {
		report Report
		// versions is empty for a bundle without a CSV.
		versions []community.Version
	}
	results := parallel.Map(folders, func(folder string) checked {
		var result checked
		b := operator.ReadBundle(folder)
		if only == "" || only == folder {
			result.report = c.Bundle(b)
		}
		if b.Usable() {
			result.versions = []community.Version{community.VersionOf(b)}
		}
		return result
	})

	var reports []Report
	var versions []community.Version
	for _, result := range results {
		reports = append(reports, result.report)
		versions = append(versions, result.versions...)
	}
	reports = append(reports, c.Run(community.Submit(operator, versions, only)))
	return Merge(reports...)
}
