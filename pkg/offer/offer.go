// Package offer says which versions can be installed, and which hops lead from one to another.
package offer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// ForeignRegistry is the built-in config's default, and another project's name. Nothing is installed from it unless
// --registry names it.
const ForeignRegistry = "quay.io/agones-operator"

// Offer is the versions that a registry has published, or that a project would.
type Offer struct {
	// Origin names the registry or the project, for messages.
	Origin       string
	CatalogImage string
	// CatalogDigest is empty for a project.
	CatalogDigest string
	// CatalogServes is true of an image that is known to serve itself.
	CatalogServes bool
	Graph         graph.Package
	Bundle        func(context.Context, version.Version) (*bundle.Bundle, error)
	// Deprecated and Withdrawn hold what the publisher says of such builds.
	Deprecated, Withdrawn map[version.Version]string
}

// Choose returns the wanted version, or else the channel's newest, and a channel that holds it.
func (o *Offer) Choose(wanted *version.Version, name string) (version.Version, graph.Channel, error) {
	if wanted == nil {
		channel, err := o.channel(cmp.Or(name, o.Graph.DefaultChannel))
		return Newest(channel), channel, err
	}

	channel, err := o.channelWith(*wanted, name)
	if err != nil {
		return version.Version{}, graph.Channel{}, err
	}
	return *wanted, channel, nil
}

// channelWith returns the named channel, or else the version's own, if it holds the version.
func (o *Offer) channelWith(v version.Version, name string) (graph.Channel, error) {
	holdsIt := func(c graph.Channel) bool { return Holds(c, v) }
	if !slices.ContainsFunc(o.Graph.Channels, holdsIt) {
		usual, _ := o.channel(o.Graph.DefaultChannel) // it only adds to the message
		if reason, withdrawn := o.Withdrawn[v]; withdrawn {
			return graph.Channel{}, fmt.Errorf("%s has withdrawn %s: %s\nChoose another --version; its newest is %s", o.Origin, v, reason, Newest(usual))
		}
		return graph.Channel{}, fmt.Errorf("%s has no version %s; its newest is %s", o.Origin, v, Newest(usual))
	}

	own := graph.ChannelsOf(v)[0]
	channel, err := o.channel(cmp.Or(name, own))
	if err != nil {
		return graph.Channel{}, err
	}
	if !holdsIt(channel) {
		return graph.Channel{}, fmt.Errorf("%s is not in channel %s: give --channel %s", v, channel.Name, own)
	}
	return channel, nil
}

func (o *Offer) channel(name string) (graph.Channel, error) {
	for _, c := range o.Graph.Channels {
		if c.Name == name && len(c.Entries) > 0 {
			return c, nil
		}
	}
	return graph.Channel{}, fmt.Errorf("%s has no channel %q; its default is %s", o.Origin, name, o.Graph.DefaultChannel)
}

// Published reports whether the offer is a registry's, not a project's.
func Published(o *Offer) bool {
	return o.CatalogDigest != ""
}

// Versions returns a channel's versions, oldest first.
func Versions(c graph.Channel) []version.Version {
	var versions []version.Version
	for _, entry := range c.Entries {
		if v, err := version.Parse(entry.Label()); err == nil {
			versions = append(versions, v)
		}
	}
	return version.Sorted(versions)
}

// Holds reports whether v is in the channel.
func Holds(c graph.Channel, v version.Version) bool {
	return slices.Contains(Versions(c), v)
}

// Newest returns a channel's newest version, or 0.0.0 if it is empty.
func Newest(c graph.Channel) version.Version {
	versions := Versions(c)
	if len(versions) == 0 {
		return version.Version{}
	}
	return versions[len(versions)-1]
}

// VersionNamed reads the version out of a CSV's name, and reports whether that CSV belongs to the package.
func VersionNamed(pkg, csvName string) (version.Version, bool) {
	afterPackage := strings.TrimPrefix(csvName, pkg)
	v, err := version.Parse(strings.TrimLeft(afterPackage, ".-"))
	return v, err == nil && v.CSVName(pkg) == csvName
}
