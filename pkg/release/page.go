package release

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/blang/semver/v4"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/diff"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/page"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/version"
)

var signatures = map[Signed]string{SignedYes: "Signed, and verified", SignedUnverified: "Signed", SignedNo: "Not signed"}

// Page adds to a status each build's next upgrade, and what that changes.
func (p *Project) Page(ctx context.Context, status *Status, namespace string) (page.Catalog, error) {
	finder, err := p.sideFinder(ctx, namespace)
	if err != nil {
		return page.Catalog{}, err
	}
	listing, err := finder.published.Listing()
	if err != nil {
		return page.Catalog{}, err
	}
	entries := finder.published.Entries
	routes := routesOf(listing.Layout(p.Config.Package, entries.Versions()))

	shown := page.Catalog{
		Title: p.Config.CSV.DisplayName, Summary: p.Config.CSV.Summary,
		Image: status.Catalog.Image, Digest: status.Catalog.Digest, SignedBy: status.Catalog.SignedBy, Head: routes.head(),
	}
	for _, b := range status.Builds {
		build := page.Build{
			Version: b.Version, Date: b.Date, Channels: routes.channelsOf(b.Version), Next: routes.next(b.Version),
			OperatorImage: b.OperatorImage, BundleImage: b.BundleImage, Images: operandsOf(finder.reader, entries, b.Version),
			Signature: signatures[b.Signed], Test: describeTested(b.Tested),
			Reason: b.Reason, Deprecated: b.Deprecated, Withdrawn: b.Withdrawn,
		}
		if row, found := p.Config.KubernetesFor(b.Version); found {
			build.Kubernetes = fmt.Sprintf("%s to %s", row.Min, row.Max)
		}
		shown.Builds = append(shown.Builds, build)
	}
	return shown, finder.describeHops(ctx, shown.Builds)
}

func describeTested(pass *catalog.Tested) string {
	if pass == nil {
		return "Not tested before its release"
	}
	said := fmt.Sprintf("Passed on Kubernetes %s, with no pod run", pass.Kubernetes)
	if len(pass.From) > 0 {
		said += ", and so did the upgrade from " + text.Span(pass.From)
	}
	return said
}

func operandsOf(reader publish.Reader, entries catalog.Entries, v version.Version) []string {
	entry, listed := entries[v]
	if !listed {
		return nil
	}
	return reader.Operands(catalog.Entries{v: entry})
}

// describeHops pulls the end of several hops once, and holds only a few builds at a time.
func (f *sideFinder) describeHops(ctx context.Context, builds []page.Build) error {
	leadingTo := map[version.Version][]page.Build{}
	for _, b := range builds {
		if b.Next != nil {
			leadingTo[b.Next.To] = append(leadingTo[b.Next.To], b)
		}
	}

	ends := version.Sorted(slices.Collect(maps.Keys(leadingTo)))
	_, err := stage.Run(ctx, stage.Computing("compare", f.project.Progress), ends, func(ctx context.Context, end version.Version) (struct{}, error) {
		to, toErr := f.side(ctx, end)
		for _, b := range leadingTo[end] {
			from, fromErr := f.side(ctx, b.Version)
			if err := cmp.Or(toErr, fromErr); err != nil {
				b.Next.Problem = err.Error()
			} else {
				b.Next.Changes = diff.Compare(from, to).Document()
			}
		}
		return struct{}{}, nil
	})
	return err
}

// routes says where OLM v0 takes a cluster. The default channel comes first.
type routes struct {
	pkg      string
	channels []graph.Channel
	walkers  []*graph.Walker
}

func routesOf(p graph.Package) routes {
	r := routes{pkg: p.Name}
	for _, c := range p.Channels {
		at := len(r.channels)
		if c.Name == p.DefaultChannel {
			at = 0
		}
		r.channels, r.walkers = slices.Insert(r.channels, at, c), slices.Insert(r.walkers, at, c.Walker(graph.V0))
	}
	return r
}

func (r routes) head() version.Version {
	head, _ := version.OfCSV(r.pkg, slices.MaxFunc(r.channels[0].Entries, graph.Entry.Compare).Name)
	return head
}

func (r routes) channelsOf(v version.Version) []string {
	var names []string
	for _, c := range r.channels {
		if c.Has(v.CSVName(r.pkg)) {
			names = append(names, c.Name)
		}
	}
	return names
}

// next goes by the default channel or, for a build that is only in others, by the first of those.
func (r routes) next(v version.Version) *page.Hop {
	installed := graph.Entry{Name: v.CSVName(r.pkg), Version: semver.MustParse(v.Upstream().String())}
	i := max(0, slices.IndexFunc(r.channels, func(c graph.Channel) bool { return c.Has(installed.Name) }))

	next, found := r.walkers[i].Next(installed)
	if !found {
		return nil
	}
	to, _ := version.OfCSV(r.pkg, next.Name) // the layout has named it
	return &page.Hop{To: to, Channel: r.channels[i].Name}
}
