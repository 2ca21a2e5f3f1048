package withdraw

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/release/published"
	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Way is where a cluster on a withdrawn build goes next, in the channel stable or, for a pre-release, candidate.
type Way struct {
	Version version.Version `json:"version"`
	// Next is nil where the catalog has no upgrade for it.
	Next *version.Version `json:"next"`
}

func wayFrom(p graph.Package, v version.Version) Way {
	if next, moves := p.Successor(graph.ChannelsOf(v)[0], v); moves {
		return Way{Version: v, Next: &next}
	}
	return Way{Version: v}
}

// describe also looks at the builds that were withdrawn earlier, whose way forward may be going now.
func (c *Change) describe(before published.Snapshot, builds []version.Version, strand bool) error {
	was := graph.Layout(c.Graph.Name, before.Catalog.Entries.Versions()).Skipping(before.Catalog.Record.History().Withdrawn)

	var ahead, stranded []version.Version
	for _, v := range c.Record.History().Withdrawn {
		way, isNew := wayFrom(c.Graph, v), slices.Contains(builds, v)
		if isNew {
			c.Withdrawn = append(c.Withdrawn, way)
		}

		affected := isNew || wayFrom(was, v).Next != nil
		switch {
		case way.Next != nil || !affected:
		case c.waitsForRelease(v):
			ahead = append(ahead, v)
		default:
			stranded = append(stranded, v)
		}
	}

	if len(ahead) > 0 {
		c.warn(`Nothing newer is published, so clusters on %s stay there until something is. To give them a way forward now, run "agones-olm rebuild --versions %s" with a fix.`,
			text.Span(ahead), ahead[len(ahead)-1].Upstream())
	}
	c.describeChannels(was, builds)
	if len(stranded) == 0 {
		return nil
	}

	lost := fmt.Sprintf("%s have no upgrade in the new catalog, since any would skip a minor", text.Span(stranded))
	detour := "They can still upgrade through the catalog " + before.Reader.Own(before.Catalog).Tag + ", which stays"
	if !strand {
		return fmt.Errorf("clusters on %s\n%s. To go ahead, give --strand", lost, detour)
	}
	c.warn("Clusters on %s. %s.", lost, detour)
	return nil
}

// waitsForRelease reports whether nothing that v could upgrade to is newer than it.
func (c *Change) waitsForRelease(v version.Version) bool {
	return !slices.ContainsFunc(c.Entries.Versions(), func(other version.Version) bool {
		inItsChannel := other.Pre == "" || v.Pre != ""
		return inItsChannel && other.Compare(v) > 0
	})
}

// describeChannels tells of the subscriptions that must change their channel to go on.
func (c *Change) describeChannels(was graph.Package, builds []version.Version) {
	var gone []string
	for _, channel := range was.Channels {
		if _, err := c.Graph.Channel(channel.Name); err != nil {
			gone = append(gone, channel.Name)
		}
	}
	if len(gone) > 0 {
		c.warn("No build is left in %s. A subscription to such a channel must switch to %s.", strings.Join(gone, ", "), c.Graph.DefaultChannel)
	}

	for _, way := range c.Withdrawn {
		channels := graph.ChannelsOf(way.Version)
		minor := channels[len(channels)-1]
		_, movesInMinor := c.Graph.Successor(minor, way.Version)
		if way.Next != nil && !movesInMinor && !slices.Contains(gone, minor) {
			c.warn("%s has nothing after %s. A cluster on it must switch to %s, or wait for a patch or a rebuild.", minor, way.Version, channels[0])
		}
	}

	for _, v := range c.Entries.Versions() {
		if slices.ContainsFunc(builds, func(other version.Version) bool { return other.Upstream() == v.Upstream() }) {
			c.Notes = append(c.Notes, fmt.Sprintf("%s, another build of the same chart, stays in the catalog.", v))
		}
	}
}

func (c *Change) warn(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}
