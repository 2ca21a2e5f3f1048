package catalog

import (
	"cmp"
	"slices"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/agones-operator/agones-olm/pkg/graph"
)

// Graph returns the channels of every package in anyone's catalog, in order of name.
// An entry whose bundle is missing or has no valid version gets version 0.0.0; validation reports those.
func Graph(content *declcfg.DeclarativeConfig) []graph.Package {
	type key struct{ pkg, name string }
	bundles := map[key]graph.Entry{}
	for _, b := range content.Bundles {
		if id, err := identity(b); err == nil {
			v, _ := semver.Parse(id.Version)
			bundles[key{b.Package, b.Name}] = graph.Entry{Version: v, Release: id.Release}
		}
	}
	channels := map[string][]graph.Channel{}
	for _, c := range content.Channels {
		channel := graph.Channel{Name: c.Name}
		for _, e := range c.Entries {
			entry := bundles[key{c.Package, e.Name}]
			entry.Name, entry.Replaces, entry.Skips, entry.SkipRange = e.Name, e.Replaces, e.Skips, e.SkipRange
			channel.Entries = append(channel.Entries, entry)
		}
		channels[c.Package] = append(channels[c.Package], channel)
	}
	var packages []graph.Package
	for _, blob := range content.Packages {
		p := graph.Package{Name: blob.Name, DefaultChannel: blob.DefaultChannel, Channels: channels[blob.Name]}
		slices.SortStableFunc(p.Channels, func(a, b graph.Channel) int { return cmp.Compare(a.Name, b.Name) })
		for _, d := range content.Deprecations {
			if d.Package == p.Name {
				markDeprecated(&p, d)
			}
		}
		packages = append(packages, p)
	}
	slices.SortStableFunc(packages, func(a, b graph.Package) int { return cmp.Compare(a.Name, b.Name) })
	return packages
}

func markDeprecated(p *graph.Package, blob declcfg.Deprecation) {
	deprecated := map[declcfg.PackageScopedReference]bool{}
	for _, e := range blob.Entries {
		deprecated[e.Reference] = true
	}
	for i := range p.Channels {
		c := &p.Channels[i]
		c.Deprecated = deprecated[declcfg.PackageScopedReference{Schema: declcfg.SchemaChannel, Name: c.Name}]
		for j, e := range c.Entries {
			c.Entries[j].Deprecated = deprecated[declcfg.PackageScopedReference{Schema: declcfg.SchemaBundle, Name: e.Name}]
		}
	}
}
