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
	if v.Pre != "" {
		return []string{Candidate}
	}
	return []string{Stable, Stable + "-v" + v.Line().String()}
}

// Layout puts the versions in their channels. Each entry replaces the one before it, and may be reached
// from anywhere in its own minor or the one before.
func Layout(pkg string, versions []version.Version) Package {
	versions = version.Sorted(versions)
	hasPre := slices.ContainsFunc(versions, func(v version.Version) bool { return v.Pre != "" })
	p, index := Package{Name: pkg, DefaultChannel: Candidate}, map[string]int{}
	var stable []version.Line
	for _, v := range versions {
		channels := ChannelsOf(v)
		if v.Pre == "" {
			p.DefaultChannel, stable = Stable, append(stable, v.Line())
			if hasPre {
				channels = append(channels, Candidate)
			}
		}
		for _, name := range channels {
			if _, exists := index[name]; !exists {
				index[name], p.Channels = len(p.Channels), append(p.Channels, Channel{Name: name})
			}
			c := &p.Channels[index[name]]
			e := entryOf(pkg, v, previousLine(v.Line(), stable))
			if len(c.Entries) > 0 {
				e.Replaces = c.Entries[len(c.Entries)-1].Name
			}
			c.Entries = append(c.Entries, e)
		}
	}
	return p
}

func entryOf(pkg string, v version.Version, previous version.Line) Entry {
	e := Entry{Name: v.CSVName(pkg), Version: semver.MustParse(v.Upstream().String())}
	if v.Release > 0 {
		e.Release = strconv.Itoa(v.Release)
	}
	if floor := (version.Version{Major: previous.Major, Minor: previous.Minor}); floor.Compare(v.Upstream()) < 0 {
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
