package install

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Available is the versions that a registry has published, or that a project would.
type Available struct {
	// Origin names the registry or the project, for messages.
	Origin       string
	CatalogImage string
	// CatalogDigest is empty for a project.
	CatalogDigest string
	// CatalogServes is true of an image that is known to serve itself.
	CatalogServes bool
	Graph         graph.Package
	Bundle        func(context.Context, version.Version) (*bundle.Bundle, error)
	// Chart gives the chart in a version's operator.
	Chart func(context.Context, version.Version) (fileset.Set, error)
	// Deprecated and Withdrawn hold what the publisher says of such builds.
	Deprecated, Withdrawn map[version.Version]string
}

// Choose returns the wanted version, or else the channel's newest, and a channel that holds it.
func (a *Available) Choose(wanted *version.Version, name string) (version.Version, graph.Channel, error) {
	if wanted == nil {
		channel, err := a.channel(cmp.Or(name, a.Graph.DefaultChannel))
		return newestIn(channel), channel, err
	}

	channel, err := a.channelWith(*wanted, name)
	if err != nil {
		return version.Version{}, graph.Channel{}, err
	}
	return *wanted, channel, nil
}

// channelWith returns the named channel, or else the version's own, if it holds the version.
func (a *Available) channelWith(v version.Version, name string) (graph.Channel, error) {
	holdsIt := func(c graph.Channel) bool { return channelHolds(c, v) }
	first := slices.IndexFunc(a.Graph.Channels, holdsIt)
	if first < 0 {
		usual, _ := a.channel(a.Graph.DefaultChannel) // it only adds to the message
		if reason, withdrawn := a.Withdrawn[v]; withdrawn {
			return graph.Channel{}, fmt.Errorf("%s has withdrawn %s: %s\nChoose another --version; its newest is %s", a.Origin, v, reason, newestIn(usual))
		}
		return graph.Channel{}, fmt.Errorf("%s has no version %s; its newest is %s", a.Origin, v, newestIn(usual))
	}

	own := graph.ChannelsOf(v)[0]
	if usual, _ := a.channel(own); !holdsIt(usual) {
		own = a.Graph.Channels[first].Name // it has not been promoted yet
	}
	channel, err := a.channel(cmp.Or(name, own))
	if err != nil {
		return graph.Channel{}, err
	}
	if !holdsIt(channel) {
		return graph.Channel{}, fmt.Errorf("%s is not in channel %s: give --channel %s", v, channel.Name, own)
	}
	return channel, nil
}

func (a *Available) channel(name string) (graph.Channel, error) {
	for _, c := range a.Graph.Channels {
		if c.Name == name && len(c.Entries) > 0 {
			return c, nil
		}
	}
	return graph.Channel{}, fmt.Errorf("%s has no channel %q; its default is %s", a.Origin, name, a.Graph.DefaultChannel)
}

// IsPublished reports whether the versions are a registry's, not a project's.
func (a *Available) IsPublished() bool {
	return a.CatalogDigest != ""
}

// versionsIn returns a channel's versions, oldest first.
func versionsIn(c graph.Channel) []version.Version {
	var versions []version.Version
	for _, entry := range c.Entries {
		if v, err := version.Parse(entry.Label()); err == nil {
			versions = append(versions, v)
		}
	}
	return version.Sorted(versions)
}

// channelHolds reports whether v is in the channel.
func channelHolds(c graph.Channel, v version.Version) bool {
	return slices.Contains(versionsIn(c), v)
}

// newestIn returns a channel's newest version, or 0.0.0 if it is empty.
func newestIn(c graph.Channel) version.Version {
	versions := versionsIn(c)
	if len(versions) == 0 {
		return version.Version{}
	}
	return versions[len(versions)-1]
}

// NewestBuild returns the build that a user means by a version: 1.58.0 is its latest rebuild, and 1.58.0-1 is itself.
func (a *Available) NewestBuild(typed *version.Version) *version.Version {
	if typed == nil || typed.Release > 0 {
		return typed
	}

	newest := *typed
	for _, channel := range a.Graph.Channels {
		for _, v := range versionsIn(channel) {
			if v.Upstream() == *typed && v.Release > newest.Release {
				newest = v
			}
		}
	}
	return &newest
}

// WarnIfDeprecated passes on what the publisher says of a build.
func (a *Available) WarnIfDeprecated(v version.Version, say func(string)) {
	if message, deprecated := a.Deprecated[v]; deprecated {
		say(fmt.Sprintf("Warning: %s is deprecated: %s", v, message))
	}
}
