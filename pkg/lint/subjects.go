package lint

import (
	"io/fs"
	"path"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/pkg/lint/parallel"
	"github.com/agones-operator/agones-olm/pkg/lint/rules/catalog"
	"github.com/agones-operator/agones-olm/pkg/lint/rules/community"
	"github.com/agones-operator/agones-olm/pkg/lint/rules/release"
	"github.com/agones-operator/agones-olm/pkg/lint/rules/validator"
	"github.com/agones-operator/agones-olm/pkg/lint/upgrade"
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

// Release is one of the project's own versions: what its chart renders, beside its bundle.
type Release = release.Release

// BundleAt checks the registry+v1 bundle at the root of fsys. Findings name their files under name.
func (c *Checker) BundleAt(name string, fsys fs.FS) Report {
	return c.Bundle(load.ReadBundle(load.Source{Name: name, Folder: path.Base(name)}, fsys))
}

// CatalogAt checks the file-based catalog in fsys, and compares its entries with the bundles that the reports are about.
func (c *Checker) CatalogAt(name string, fsys fs.FS, bundles ...Report) Report {
	return c.Catalog(load.ReadCatalog(name, fsys), bundles...)
}

// Submission checks an operator's folder of a community repository, operators/PACKAGE, and every bundle in it.
func (c *Checker) Submission(name string, fsys fs.FS) Report {
	return c.Operator(load.ReadOperatorFolder(name, path.Base(name), fsys), "")
}

// Release runs the release suite.
func (c *Checker) Release(r *Release) Report { return c.Run(release.Version{Release: r}) }

// Edge runs only the rules about the upgrade from one release to another.
func (c *Checker) Edge(from, to *Release) Report { return c.Run(release.Edge{From: from, To: to}) }
