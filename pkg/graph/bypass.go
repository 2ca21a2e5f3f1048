package graph

import (
	"slices"

	"github.com/agones-operator/agones-olm/pkg/version"
)

// Bypassing returns the package with no edge that leads to these builds. The next entry of each channel skips them,
// so the clusters that run one still move on. Each must have a later build of its version in the package.
func (p Package) Bypassing(builds []version.Version) Package {
	bypassed := map[string]bool{}
	for _, v := range builds {
		bypassed[v.CSVName(p.Name)] = true
	}

	p.Channels = slices.Clone(p.Channels)
	for i, channel := range p.Channels {
		p.Channels[i].Entries = bypass(channel.Entries, bypassed)
	}
	return p
}

// bypass takes entries that are oldest first, as Layout gives them.
func bypass(entries []Entry, bypassed map[string]bool) []Entry {
	entries = slices.Clone(entries)
	var previous string
	var skipped []string
	for i, e := range entries {
		if bypassed[e.Name] {
			entries[i] = Entry{Name: e.Name, Version: e.Version, Release: e.Release}
			skipped = append(skipped, e.Name)
			continue
		}

		entries[i].Replaces = previous
		entries[i].Skips = slices.Concat(e.Skips, skipped)
		previous, skipped = e.Name, nil
	}
	return entries
}
