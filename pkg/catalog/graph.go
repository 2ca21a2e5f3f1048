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
	builds := buildsOf(content.Bundles)
	channels := map[string][]graph.Channel{}
	for _, blob := range content.Channels {
		channels[blob.Package] = append(channels[blob.Package], channelOf(blob, builds))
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

type bundleName struct{ pkg, name string }

// build is a bundle's version and release, which its entry in a channel does not repeat.
type build struct {
	version semver.Version
	release string
}

func buildsOf(bundles []declcfg.Bundle) map[bundleName]build {
	builds := map[bundleName]build{}
	for _, b := range bundles {
		id, err := identity(b)
		if err != nil {
			continue
		}
		v, _ := semver.Parse(id.Version)
		builds[bundleName{b.Package, b.Name}] = build{version: v, release: id.Release}
	}
	return builds
}

func channelOf(blob declcfg.Channel, builds map[bundleName]build) graph.Channel {
	channel := graph.Channel{Name: blob.Name}
	for _, e := range blob.Entries {
		built := builds[bundleName{blob.Package, e.Name}]
		channel.Entries = append(channel.Entries, graph.Entry{
			Name:      e.Name,
			Version:   built.version,
			Release:   built.release,
			Replaces:  e.Replaces,
			Skips:     e.Skips,
			SkipRange: e.SkipRange,
		})
	}
	return channel
}
