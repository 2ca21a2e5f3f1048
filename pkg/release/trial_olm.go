package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/client-go/rest"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fbc"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/install"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/trial"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// ClusterTest asks for a test through OLM.
type ClusterTest struct {
	Cluster *rest.Config
	// Versions may be zero, for the newest.
	Versions version.Range
	Timeout  time.Duration
}

// TestOn tests what a registry has published, since that is all that a cluster can pull.
func (p *Project) TestOn(ctx context.Context, namespace string, asked ClusterTest) (*Testing, error) {
	namespace = cmp.Or(namespace, p.Config.Registry)
	if namespace == config.NoRegistry {
		return newTesting(nil, errors.New("a cluster needs images that it can pull: release to a scratch registry, and give that as --registry"))
	}
	available, err := p.availableInRegistry(ctx, namespace)
	if err != nil {
		return newTesting(nil, err)
	}
	reader := publish.ReaderFor(p.Config, namespace, p.Registry)
	served, err := reader.Served(ctx)
	if err != nil {
		return newTesting(nil, err)
	}

	builds := testable{published: publish.Snapshot{Reader: reader, Catalog: served.Catalog}}
	cases, err := casesIn(available.Graph, asked.Versions, func(entry graph.Entry) (trial.Build, error) {
		v, _ := version.OfCSV(p.Config.Package, entry.Name) // the graph was made from versions
		return builds.open(ctx, v)
	})
	if err != nil {
		return newTesting(nil, err)
	}
	olm := trial.OLM{Cluster: asked.Cluster, Catalog: available, Package: p.Config.Package, Timeout: asked.Timeout, Progress: p.Progress}
	return newTesting(olm.RunChart(ctx, p.Config, cases))
}

// Test tests the bundles of one of the catalog's packages.
func (c *Catalog) Test(ctx context.Context, asked ClusterTest) (*Testing, error) {
	return newTesting(c.test(ctx, asked))
}

// TestBundles makes the catalog of some bundles, and tests that.
func (c *Catalog) TestBundles(ctx context.Context, sources []BundleSource, options EditOptions, asked ClusterTest) (*Testing, error) {
	if _, err := c.Add(ctx, AddRequest{Bundles: sources}, options); err != nil {
		return newTesting(nil, err)
	}
	return c.Test(ctx, asked)
}

func (c *Catalog) test(ctx context.Context, asked ClusterTest) ([]trial.Result, error) {
	found, err := c.existing(ctx)
	if err != nil {
		return nil, err
	}
	packages, err := fbc.InImage(found.Catalog.Rest).Packages(c.Package)
	if err != nil {
		return nil, err
	}
	if len(packages) != 1 {
		return nil, fmt.Errorf("%s has %d packages: choose one with --package", c.Address, len(packages))
	}
	p := packages[0]

	available := &install.Available{Origin: c.Address.String(), CatalogImage: ownImage(found).Reference, CatalogDigest: found.Catalog.Digest}
	image, err := registry.Open(ctx, c.Registry, available.CatalogImage)
	if err != nil {
		return nil, err
	}
	available.CatalogServes, err = publish.ServesItself(image)
	if err != nil {
		return nil, err
	}

	cases, err := casesIn(p.Package, asked.Versions, func(entry graph.Entry) (trial.Build, error) {
		listed, _ := p.Bundle(entry.Name) // opening fails if it is not there
		bundle, err := registry.Open(ctx, c.Registry, c.locate(p, listed.Image))
		return trial.Build{Version: entry.Label(), Bundle: bundle}, err
	})
	if err != nil {
		return nil, err
	}
	return trial.OLM{Cluster: asked.Cluster, Catalog: available, Package: p.Name, Timeout: asked.Timeout, Progress: c.Progress}.RunBundles(ctx, cases)
}

// casesIn returns the bundles in the range, or else the newest, each after the upgrades to it that OLM v0 would choose.
func casesIn(p graph.Package, asked version.Range, open func(graph.Entry) (trial.Build, error)) ([]trial.Case, error) {
	type place struct {
		graph.Upgrade
		channel string
	}
	var places []place
	for _, channel := range p.Channels {
		walker := channel.Walker(graph.V0)
		for _, entry := range channel.Entries {
			places = append(places, place{graph.Upgrade{From: entry, To: entry}, channel.Name})
			if next, moves := walker.Next(entry); moves {
				places = append(places, place{graph.Upgrade{From: entry, To: next}, channel.Name})
			}
		}
	}
	order := func(a, b place) int { return cmp.Or(a.To.Compare(b.To), a.From.Compare(b.From)) }
	slices.SortStableFunc(places, order)
	places = slices.CompactFunc(places, func(a, b place) bool { return order(a, b) == 0 })

	var cases []trial.Case
	for _, each := range places {
		isAsked := each.To.Name == places[len(places)-1].To.Name
		if !asked.IsZero() {
			v, err := version.Parse(each.To.Label())
			isAsked = err == nil && asked.Contains(v.Upstream())
		}
		if !isAsked {
			continue
		}

		to, toErr := open(each.To)
		from, fromErr := open(each.From)
		if err := cmp.Or(toErr, fromErr); err != nil {
			return nil, err
		}
		c := trial.Case{To: to, Channel: each.channel}
		if each.From.Name != each.To.Name {
			c.From = &from
		}
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("%s has no version in %q", p.Name, asked)
	}
	return cases, nil
}
