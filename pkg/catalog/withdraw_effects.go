package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// NextUpgrade is where a cluster on a withdrawn build goes next, in stable or else the channel that the build was in.
type NextUpgrade struct {
	Version version.Version `json:"version"`
	// Next is nil where the catalog has no upgrade for it.
	Next *version.Version `json:"next"`
}

func (r Record) nextUpgrade(p graph.Package, v version.Version) NextUpgrade {
	if next, moves := p.Successor(r.Channels.Of(v)[0], v); moves {
		return NextUpgrade{Version: v, Next: &next}
	}
	return NextUpgrade{Version: v}
}

// describe also looks at the builds that were withdrawn earlier, whose way forward may be going now.
func (c *Change) describe(before State, r Removal) error {
	was := before.Record.History().Layout(c.Graph.Name, before.Entries.Versions())

	var ahead, stranded []version.Version
	for _, v := range c.Record.History().Withdrawn {
		upgrade, isNew := c.Record.nextUpgrade(c.Graph, v), slices.Contains(r.Builds, v)
		if isNew {
			c.Withdrawn = append(c.Withdrawn, upgrade)
		}

		affected := isNew || c.Record.nextUpgrade(was, v).Next != nil
		switch {
		case upgrade.Next != nil || !affected:
		case !c.Record.Channels.HasLater(v, c.Entries.Versions()):
			ahead = append(ahead, v)
		default:
			stranded = append(stranded, v)
		}
	}

	if len(ahead) > 0 {
		c.warn(`Nothing newer is published, so clusters on %s stay there until something is. To give them a way forward now, run "agones-olm rebuild --versions %s" with a fix.`,
			text.Span(ahead), ahead[len(ahead)-1].Upstream())
	}
	c.describeChannels(was, r.Builds)
	c.describeRuntimes(before)
	if len(stranded) == 0 {
		return nil
	}

	lost := fmt.Sprintf("%s have no upgrade in the new catalog, since any would skip a minor", text.Span(stranded))
	detour := "They can still upgrade through the catalog " + r.Published + ", which stays"
	if !r.Strand {
		return fmt.Errorf("clusters on %s\n%s. To go ahead, give --strand", lost, detour)
	}
	c.warn("Clusters on %s. %s.", lost, detour)
	return nil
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

	for _, upgrade := range c.Withdrawn {
		channels := c.Record.Channels.Of(upgrade.Version)
		minor := channels[len(channels)-1]
		_, movesInMinor := c.Graph.Successor(minor, upgrade.Version)
		if upgrade.Next != nil && !movesInMinor && !slices.Contains(gone, minor) {
			c.warn("%s has nothing after %s. A cluster on it must switch to %s, or wait for a patch or a rebuild.", minor, upgrade.Version, channels[0])
		}
	}

	for _, v := range c.Entries.Versions() {
		if slices.ContainsFunc(builds, func(other version.Version) bool { return other.Upstream() == v.Upstream() }) {
			c.Notes = append(c.Notes, fmt.Sprintf("%s, another build of the same chart, stays in the catalog.", v))
		}
	}
}

// describeRuntimes tells of the builds with an older runtime that clusters can reach again.
func (c *Change) describeRuntimes(before State) {
	was, now := before.Entries.Versions(), c.Entries.Versions()
	for _, v := range c.Record.OldRuntimes {
		wasReachable := before.Has(v) && !v.SupersededBy(was)
		if c.Has(v) && !v.SupersededBy(now) && !wasReachable {
			c.warn(`Clusters now upgrade to %s, whose runtime is older than that of an earlier version. Run "agones-olm rebuild --versions %s".`, v, v.Upstream())
		}
	}
}

func (c *Change) warn(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}
