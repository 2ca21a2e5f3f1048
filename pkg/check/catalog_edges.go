package check

import (
	"regexp"
	"slices"

	"github.com/blang/semver/v4"

	"github.com/agones-operator/agones-olm/pkg/graph"
)

// channel is one channel's graph, with entries in the order of its blob.
type channel struct {
	graph.Channel
	document
	pkg *catalogPackage
	// complete says that every entry has a bundle with a version, which comparing them takes.
	complete bool
}

func (p *catalogPackage) graphs() []channel {
	var channels []channel
	for _, c := range p.channels {
		edges, complete := p.graph(c.value)
		channels = append(channels, channel{edges, c.document, p, complete})
	}
	return channels
}

func forChannels(check func(channel) []Finding) func(*catalog) []Finding {
	return func(c *catalog) []Finding {
		var found []Finding
		for _, p := range c.packages {
			for _, each := range p.graphs() {
				found = append(found, check(each)...)
			}
		}
		return found
	}
}

// head returns the head of a channel that OLM can walk.
func (c channel) head() (graph.Entry, bool) {
	if heads := c.Heads(); c.complete && len(heads) == 1 {
		return heads[0], true
	}
	return graph.Entry{}, false
}

var versionInName = regexp.MustCompile(`[.-]v?(\d+\.\d+\.\d+.*)$`)

func checkDanglingEdges(c channel) []Finding {
	var found []Finding
	bundles, heads := c.pkg.bundleNames(), c.Heads()
	for _, entry := range c.Entries {
		bundles[entry.Name] = true // opm-validate reports an entry that has no bundle
	}
	for i, entry := range c.Entries {
		for j, name := range entry.Skips {
			if name != "" && !bundles[name] {
				found = append(found, c.at("entries[%d].skips[%d]", i, j).warnf("%s skips %s, which is not in the catalog", entry.Name, name).
					remedy("Correct the name, unless that version was published and withdrawn."))
			}
		}
		at := c.at("entries[%d].replaces", i)
		switch {
		case entry.Replaces == "" || bundles[entry.Replaces]:
		case c.predates(entry):
			found = append(found, at.warnf("%s replaces %s, which is not in the catalog", entry.Name, entry.Replaces).
				remedy("Correct the name, unless older versions were pruned on purpose."))
		case len(heads) > 1:
			found = append(found, at.errorf("%s replaces %s, which is not in the catalog; channel %s is left with the heads %s", entry.Name, entry.Replaces, c.Name, entryNames(heads)))
		default:
			found = append(found, at.errorf("%s replaces %s, which is not in the catalog, although channel %s goes back further", entry.Name, entry.Replaces, c.Name))
		}
	}
	return found
}

// predates reports whether what entry replaces would lie beyond the channel's oldest end.
func (c channel) predates(entry graph.Entry) bool {
	oldest := slices.MinFunc(c.Entries, graph.Entry.Compare)
	if oldest.Name == entry.Name {
		return true
	}
	m := versionInName.FindStringSubmatch(entry.Replaces)
	if m == nil || len(c.Heads()) > 1 {
		return false
	}
	missing, err := semver.Parse(m[1])
	return err == nil && missing.LT(oldest.Version)
}

func checkDownwardEdges(c channel) []Finding {
	if !c.complete {
		return nil
	}
	var found []Finding
	for i, entry := range c.Entries {
		higher := func(name string) bool {
			other, known := c.pkg.releases[name]
			return known && other.Compare(entry) > 0
		}
		if higher(entry.Replaces) {
			found = append(found, c.at("entries[%d].replaces", i).errorf("%s replaces %s, a higher version", entry.Name, entry.Replaces))
		}
		for j, name := range entry.Skips {
			if higher(name) {
				found = append(found, c.at("entries[%d].skips[%d]", i, j).errorf("%s skips %s, a higher version", entry.Name, name))
			}
		}
		covers, err := semver.ParseRange(entry.SkipRange)
		if entry.SkipRange == "" || err != nil {
			continue
		}
		if j := slices.IndexFunc(c.Entries, func(e graph.Entry) bool { return e.Compare(entry) > 0 && covers(e.Version) }); j >= 0 {
			found = append(found, c.at("entries[%d].skipRange", i).errorf("the skipRange %q of %s covers %s, a higher version", entry.SkipRange, entry.Name, c.Entries[j].Name).
				remedy("End the range below the entry's own version: <%s.", entry.Version))
		}
	}
	return found
}

func checkSkipsReplaces(c channel) []Finding {
	var found []Finding
	for i, entry := range c.Entries {
		if j := slices.Index(entry.Skips, entry.Replaces); j >= 0 && entry.Replaces != "" {
			found = append(found, c.at("entries[%d].skips[%d]", i, j).warnf("%s both replaces and skips %s", entry.Name, entry.Replaces))
		}
	}
	return found
}
