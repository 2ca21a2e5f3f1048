package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/pkg/lint/parallel"
)

// channel is one channel's graph, with entries in the order of its blob.
type channel struct {
	graph.Channel
	load.Document
	pkg *load.Package
	// complete says that every entry has a bundle with a version, which comparing them takes.
	complete bool
}

// channelOf joins a channel's edges to its bundles' versions.
func channelOf(p *load.Package, blob load.Blob[declcfg.Channel]) channel {
	c := channel{Channel: graph.Channel{Name: blob.Value.Name}, Document: blob.Document, pkg: p, complete: true}
	c.Entries = make([]graph.Entry, 0, len(blob.Value.Entries))
	for _, written := range blob.Value.Entries {
		entry, known := p.Releases[written.Name]
		if !known {
			c.complete = false
		}
		entry.Name = written.Name
		entry.Replaces = written.Replaces
		entry.Skips = written.Skips
		entry.SkipRange = written.SkipRange
		c.Entries = append(c.Entries, entry)
	}
	return c
}

func channelsOf(p *load.Package) []channel {
	var channels []channel
	for _, blob := range p.Channels {
		channels = append(channels, channelOf(p, blob))
	}
	return channels
}

func onEachPackage(check func(*load.Package) []finding.Finding) Check {
	return On(func(c *load.Catalog) []finding.Finding { return slices.Concat(parallel.Map(c.Packages, check)...) })
}

func onEachChannel(check func(channel) []finding.Finding) Check {
	return onEachPackage(func(p *load.Package) []finding.Finding {
		var found []finding.Finding
		for _, each := range channelsOf(p) {
			found = append(found, check(each)...)
		}
		return found
	})
}

// byVersion returns a sorted copy of entries, and their versions in the same order.
func byVersion(entries []graph.Entry) ([]graph.Entry, []semver.Version) {
	sorted := slices.SortedStableFunc(slices.Values(entries), graph.Entry.Compare)
	versions := make([]semver.Version, len(sorted))
	for i, entry := range sorted {
		versions[i] = entry.Version
	}
	return sorted, versions
}

// withoutDeprecations is the channel as it would be with none of its bundles deprecated.
func (c channel) withoutDeprecations() channel {
	c.Entries = slices.Clone(c.Entries)
	for i := range c.Entries {
		c.Entries[i].Deprecated = false
	}
	return c
}

func entryNames(entries []graph.Entry) string {
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name)
	}
	return strings.Join(names, ", ")
}

var versionSuffix = regexp.MustCompile(`[.-]v?(\d+\.\d+\.\d+.*)$`)

// versionInName reads the version that a bundle's name ends in, as in widgets.v1.2.0.
func versionInName(name string) (semver.Version, bool) {
	match := versionSuffix.FindStringSubmatch(name)
	if match == nil {
		return semver.Version{}, false
	}
	version, err := semver.Parse(match[1])
	return version, err == nil
}
