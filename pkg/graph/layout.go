package graph

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/blang/semver/v4"

	"github.com/agones-operator/agones-olm/pkg/version"
)

const (
	// Stable holds every version that is not a pre-release.
	Stable = "stable"
	// Candidate holds everything. It exists once there is a pre-release.
	Candidate = "candidate"
)

// ChannelsOf returns the channels that v is published to. A stable version also leads on in Candidate.
func ChannelsOf(v version.Version) []string {
	if isPreRelease(v) {
		return []string{Candidate}
	}
	return []string{Stable, Stable + "-v" + v.Line().String()}
}

// Layout puts the versions in their usual channels.
func Layout(pkg string, versions []version.Version) Package { return Placement{}.Layout(pkg, versions) }

// Layout puts the versions in their channels. Each entry replaces the one before it, and may be reached
// from anywhere in its own minor or the one before.
func (pl Placement) Layout(pkg string, versions []version.Version) Package {
	versions = version.Sorted(versions)
	others := pl.besideStable(versions)

	p := Package{Name: pkg}
	var stableLines []version.Line
	for _, v := range versions {
		if !isPreRelease(v) {
			stableLines = append(stableLines, v.Line())
		}
		if p.DefaultChannel != Stable {
			p.DefaultChannel = pl.Of(v)[0]
		}

		entry := entryOf(pkg, v, previousLine(v.Line(), stableLines))
		for _, name := range pl.holding(v, others) {
			p.Channels = withHead(p.Channels, name, entry)
		}
	}
	return p
}

func isPreRelease(v version.Version) bool { return v.Pre != "" }

// withHead makes the entry the head of the named channel, which it starts if need be.
func withHead(channels []Channel, name string, entry Entry) []Channel {
	i := slices.IndexFunc(channels, func(c Channel) bool { return c.Name == name })
	if i < 0 {
		return append(channels, Channel{Name: name, Entries: []Entry{entry}})
	}

	earlier := channels[i].Entries
	entry.Replaces = earlier[len(earlier)-1].Name
	channels[i].Entries = append(earlier, entry)
	return channels
}

func entryOf(pkg string, v version.Version, previous version.Line) Entry {
	e := Entry{Name: v.CSVName(pkg), Version: semver.MustParse(v.Upstream().String())}
	if v.Release > 0 {
		e.Release = strconv.Itoa(v.Release)
	}

	floor := version.Version{Major: previous.Major, Minor: previous.Minor}
	if floor.Compare(v.Upstream()) < 0 {
		e.SkipRange = fmt.Sprintf(">=%s <%s", floor, v.Upstream())
	}
	return e
}

// previousLine is the newest of the lines before l, which bridges a gap that the config accepts.
func previousLine(l version.Line, lines []version.Line) version.Line {
	for _, earlier := range slices.Backward(lines) {
		if earlier.Compare(l) < 0 {
			return earlier
		}
	}
	return version.Line{Major: l.Major, Minor: max(l.Minor, 1) - 1}
}
