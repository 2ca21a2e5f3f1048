package rules

import (
	"slices"
	"sort"

	"github.com/blang/semver/v4"

	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
)

func checkDanglingEdges(c channel) []finding.Finding {
	known := c.pkg.BundleNames()
	for _, entry := range c.Entries {
		known[entry.Name] = true // opm-validate reports an entry that has no bundle
	}
	isMissing := func(name string) bool { return name != "" && !known[name] }
	heads := c.Heads()
	var oldest graph.Entry
	if len(c.Entries) > 0 {
		oldest = slices.MinFunc(c.Entries, graph.Entry.Compare)
	}

	var found []finding.Finding
	for i, entry := range c.Entries {
		for j, name := range entry.Skips {
			if isMissing(name) {
				at := c.At("entries[%d].skips[%d]", i, j)
				found = append(found, at.Warnf("%s skips %s, which is not in the catalog", entry.Name, name).
					WithRemedy("Correct the name, unless that version was published and withdrawn."))
			}
		}
		if isMissing(entry.Replaces) {
			found = append(found, danglingReplaces(c, i, oldest, heads))
		}
	}
	return found
}

func danglingReplaces(c channel, index int, oldest graph.Entry, heads []graph.Entry) finding.Finding {
	const dangling = "%s replaces %s, which is not in the catalog"
	entry := c.Entries[index]
	at := c.At("entries[%d].replaces", index)

	missing, hasVersion := versionInName(entry.Replaces)
	beforeOldest := hasVersion && missing.LT(oldest.Version) && len(heads) <= 1

	switch {
	case entry.Name == oldest.Name || beforeOldest:
		return at.Warnf(dangling, entry.Name, entry.Replaces).
			WithRemedy("Correct the name, unless older versions were pruned on purpose.")
	case len(heads) > 1:
		return at.Errorf(dangling+"; channel %s is left with the heads %s", entry.Name, entry.Replaces, c.Name, entryNames(heads))
	}
	return at.Errorf(dangling+", although channel %s goes back further", entry.Name, entry.Replaces, c.Name)
}

func checkDownwardEdges(c channel) []finding.Finding {
	if !c.complete {
		return nil
	}
	sorted, versions := byVersion(c.Entries)

	var found []finding.Finding
	for i, entry := range c.Entries {
		isHigher := func(name string) bool {
			other, known := c.pkg.Releases[name]
			return known && other.Compare(entry) > 0
		}

		if isHigher(entry.Replaces) {
			at := c.At("entries[%d].replaces", i)
			found = append(found, at.Errorf("%s replaces %s, a higher version", entry.Name, entry.Replaces))
		}
		for j, name := range entry.Skips {
			if isHigher(name) {
				at := c.At("entries[%d].skips[%d]", i, j)
				found = append(found, at.Errorf("%s skips %s, a higher version", entry.Name, name))
			}
		}
		if higher, covered := higherInSkipRange(entry, sorted, versions); covered {
			at := c.At("entries[%d].skipRange", i)
			found = append(found, at.Errorf("the skipRange %q of %s covers %s, a higher version", entry.SkipRange, entry.Name, higher.Name).
				WithRemedy("End the range below the entry's own version: <%s.", entry.Version))
		}
	}
	return found
}

// higherInSkipRange returns the lowest such entry. sorted and versions are what byVersion gives.
func higherInSkipRange(entry graph.Entry, sorted []graph.Entry, versions []semver.Version) (graph.Entry, bool) {
	firstHigher := sort.Search(len(sorted), func(i int) bool { return sorted[i].Compare(entry) > 0 })
	for _, span := range graph.Covered(versions, entry.SkipRange) {
		if span.End > firstHigher {
			return sorted[max(span.Start, firstHigher)], true
		}
	}
	return graph.Entry{}, false
}

func checkSkipsReplaces(c channel) []finding.Finding {
	var found []finding.Finding
	for i, entry := range c.Entries {
		j := slices.Index(entry.Skips, entry.Replaces)
		if j >= 0 && entry.Replaces != "" {
			at := c.At("entries[%d].skips[%d]", i, j)
			found = append(found, at.Warnf("%s both replaces and skips %s", entry.Name, entry.Replaces))
		}
	}
	return found
}
