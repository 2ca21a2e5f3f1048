package lint

import (
	"context"
	"errors"
	"fmt"

	fbc "github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/lint/apiserver"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/pkg/lint/parallel"
	"github.com/agones-operator/agones-olm/pkg/lint/rules"
	"github.com/agones-operator/agones-olm/pkg/text"
)

// Targets checks them all, and compares the catalogs with the bundles.
func (c *Checker) Targets(ctx context.Context, targets []load.Target) (Report, error) {
	catalogs, others := load.SplitTargets(load.DistinctTargets(targets))
	areAdded := len(c.earlier) > 0 && len(catalogs) == 0

	if len(others) > 0 {
		go apiserver.Prepare() // while the first bundle is read
	}
	run := *c
	run.checksEdges = areAdded || len(catalogs) > 0 && c.wants(rules.CatalogWithEdges{})
	bundleReports := parallel.Map(others, func(t load.Target) Report {
		if ctx.Err() != nil {
			return Report{}
		}
		return run.bundlesOf(t)
	})

	if areAdded {
		bundles := Merge(bundleReports...)
		return Merge(bundles, c.additions(bundles)), ctx.Err()
	}

	// Two at a time, since a catalog may be large. The second has the processors that a catalog of one file leaves idle.
	amongOthers := len(catalogs) > 1
	catalogReports := parallel.MapUpTo(2, catalogs, func(t load.CatalogTarget) Report {
		if ctx.Err() != nil {
			return Report{}
		}
		return c.catalog(t.Read(), bundleReports, amongOthers)
	})
	return Merge(append(bundleReports, catalogReports...)...), ctx.Err()
}

func (c *Checker) bundlesOf(t load.Target) Report {
	switch t := t.(type) {
	case load.BundleTarget:
		return c.bundle(t.Read(c.cache))
	case load.OperatorTarget:
		return c.operatorFolder(t.Read(), t.Only)
	}
	return Report{}
}

// Graphs returns the upgrade graph of every package in the catalogs among the targets, valid or not.
func Graphs(targets []load.Target) ([]graph.Package, error) {
	catalogs, _ := load.SplitTargets(targets)

	var packages []graph.Package
	for _, t := range catalogs {
		loaded, err := readWhole(t)
		if err != nil {
			return nil, err
		}
		for _, p := range loaded.Packages {
			config := p.Config()
			packages = append(packages, fbc.Graph(&config)...)
		}
	}

	if len(packages) == 0 {
		return nil, errors.New("there is no catalog with a package there")
	}
	return packages, nil
}

func readEarlier(targets []load.Target) ([]*load.Catalog, error) {
	catalogs, _ := load.SplitTargets(targets)
	if len(targets) > 0 && len(catalogs) == 0 {
		return nil, fmt.Errorf("there is no catalog to compare with in %s", targets[0])
	}

	var earlier []*load.Catalog
	for _, t := range catalogs {
		loaded, err := readWhole(t)
		if err != nil {
			return nil, fmt.Errorf("reading the earlier catalog: %w", err)
		}
		earlier = append(earlier, loaded)
	}
	return earlier, nil
}

// readWhole is for a catalog that is used and not checked, so that its first unreadable file is an error.
func readWhole(t load.CatalogTarget) (*load.Catalog, error) {
	loaded := t.Read()
	if loaded.Usable() {
		return loaded, nil
	}
	first := loaded.Unreadable[0]
	return nil, fmt.Errorf("%s: %s", finding.PlaceOf(first).Printable(), text.Line(first.Message))
}
