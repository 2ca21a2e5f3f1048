package catalog

import (
	"fmt"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// placing returns the channels of the versions once the builds have joined. A rebuild goes where its version is.
func (s State) placing(added []Build, channel string) graph.Placement {
	placed := overlay(s.Record.Channels, nil)
	for _, build := range added {
		if channel != "" && channel != graph.Stable && !s.knowsChart(build.Version) {
			placed[build.Version.Upstream()] = []string{channel}
		}
	}
	return placed
}

func (s State) knowsChart(v version.Version) bool {
	return slices.ContainsFunc(s.Known(), func(known version.Version) bool { return known.Upstream() == v.Upstream() })
}

// channelsOf names the channels that a version was released or promoted to.
func (s State) channelsOf(v version.Version) []string {
	if named, placed := s.Record.Channels[v.Upstream()]; placed || !s.knowsChart(v) {
		return named
	}
	return graph.ChannelsOf(v)[:1]
}

// mergeChannels needs no order, because a version never leaves a channel.
func mergeChannels(ours, theirs State) graph.Placement {
	placed := overlay(ours.Record.Channels, theirs.Record.Channels)
	for v := range placed {
		placed[v] = union(ours.channelsOf(v), theirs.channelsOf(v))
	}
	return placed
}

// Promote puts every build of a published version into one more channel.
func Promote(before State, v version.Version, channel string) (Change, error) {
	isOfChart := func(other version.Version) bool { return other.Upstream() == v.Upstream() }
	switch placed := before.Record.Channels; {
	case !slices.ContainsFunc(before.Entries.Versions(), isOfChart):
		return Change{}, fmt.Errorf("the catalog has no build of %s; it has %s", v.Upstream(), text.Span(before.Entries.Versions()))
	case channel == graph.Stable && v.Pre != "":
		return Change{}, fmt.Errorf("%s is a pre-release, which %s never holds", v, channel)
	case slices.Contains(placed.Holding(v, before.Entries.Versions()), channel):
		return Change{Plan: Plan{Unchanged: true}, Notes: []string{fmt.Sprintf("In %s already: %s.", channel, v.Upstream())}}, nil
	}

	next := before.Record
	next.Generation++
	next.Channels = overlay(next.Channels, graph.Placement{v.Upstream(): union(before.channelsOf(v), []string{channel})})
	planned, err := Revise(before, before.Entries, next)
	return Change{Plan: planned, Promoted: slices.DeleteFunc(before.Entries.Versions(), func(other version.Version) bool { return !isOfChart(other) })}, err
}
