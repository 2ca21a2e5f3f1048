package lint

import (
	"context"
	"io/fs"
	"path"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/pkg/lint/parallel"
	"github.com/agones-operator/agones-olm/pkg/lint/rules"
)

// Bundle checks the registry+v1 bundle at the root of fsys. Findings name their files under name.
func (c *Checker) Bundle(name string, fsys fs.FS) Report {
	return c.bundle(load.ReadBundle(load.Source{Name: name, Folder: path.Base(name)}, fsys, c.cache))
}

// Catalog checks the file-based catalog in fsys, and compares its entries with the bundles that the reports are about.
func (c *Checker) Catalog(name string, fsys fs.FS, bundles ...Report) Report {
	return c.catalog(load.ReadCatalog(name, fsys), bundles, false)
}

// OperatorFolder checks operators/PACKAGE of a community repository, and every bundle in it.
func (c *Checker) OperatorFolder(name string, fsys fs.FS) Report {
	return c.operatorFolder(load.ReadOperatorFolder(name, path.Base(name), fsys), "")
}

// Release checks that one of the project's own bundles fits its chart.
func (c *Checker) Release(r *rules.Release) Report { return c.run(r) }

// Edge is an upgrade from one of the project's own versions to another.
type Edge struct{ From, To *bundle.Summary }

// Edges returns a report for each upgrade. Edges to one version should stand together: where neighbours start from the
// same CRDs, as the patches of a minor mostly do, only the first is warned of their changes.
func (c *Checker) Edges(ctx context.Context, edges []Edge) ([]Report, error) {
	crds := crd.NewComparer()
	subjects := make([]rules.Edge, len(edges))
	for i, e := range edges {
		repeats := i > 0 && e.To == edges[i-1].To && e.From.HasSameCRDs(edges[i-1].From)
		subjects[i] = rules.Edge{From: e.From, To: e.To, CRDs: crds, RepeatsCRDs: repeats}
	}

	reports := parallel.Map(subjects, func(e rules.Edge) Report {
		if ctx.Err() != nil {
			return Report{}
		}
		return c.run(e)
	})
	return reports, context.Cause(ctx)
}

func (c *Checker) bundle(b *load.Bundle) Report {
	report := c.run(b, rules.ForSDK(b))
	report.bundles = 1
	if b.Usable() {
		report.checked = []*rules.CheckedBundle{rules.Checked(b, c.checksEdges)}
	}
	return report
}

func (c *Checker) catalog(loaded *load.Catalog, bundles []Report, amongOthers bool) Report {
	var checked []*rules.CheckedBundle
	for _, r := range bundles {
		checked = append(checked, r.checked...)
	}

	report := c.run(
		loaded,
		rules.CatalogWithBundles{Catalog: loaded, Bundles: checked},
		rules.CatalogWithEdges{Catalog: loaded, Bundles: checked},
		rules.CatalogWithEarlier{Catalog: loaded, Earlier: c.earlier, AmongOthers: amongOthers},
	)
	report.catalogs = 1
	return report
}

// operatorFolder checks an operator's folder, and the bundle in its folder named only, or all its bundles if that is empty.
func (c *Checker) operatorFolder(operator *load.OperatorFolder, only string) Report {
	folders := operator.BundleFolders()
	// The other bundles are read only for the rules that compare them.
	if only != "" && !c.wants(&rules.Submission{}) {
		folders = []string{only}
	}
	if len(folders) == 0 {
		fault := finding.In(operator.Name).Errorf("the folder holds no bundle").
			WithRemedy("Add a folder for each version, with manifests/ and metadata/.")
		return c.bundle(load.UnreadableBundle(operator.Name, fault))
	}

	type checked struct {
		report Report
		// versions is empty for a bundle without a CSV.
		versions []rules.SubmittedVersion
	}
	results := parallel.Map(folders, func(folder string) checked {
		var result checked
		b := operator.ReadBundle(folder, c.cache)
		if only == "" || only == folder {
			result.report = c.bundle(b)
		}
		if b.Usable() {
			result.versions = []rules.SubmittedVersion{rules.SubmittedVersionOf(b)}
		}
		return result
	})

	var reports []Report
	var versions []rules.SubmittedVersion
	for _, result := range results {
		reports = append(reports, result.report)
		versions = append(versions, result.versions...)
	}
	reports = append(reports, c.run(rules.Submit(operator, versions, only)))
	return Merge(reports...)
}
