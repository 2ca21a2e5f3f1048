package catalog

import (
	"slices"

	"github.com/blang/semver/v4"

	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/internal/lint/finding"
)

func checkDanglingEdges(c channel) []finding.Finding {
	known := c.pkg.BundleNames()
	for _, entry := range c.Entries {
		known[entry.Name] = true // opm-validate reports an entry that has no bundle
	}
	isMissing := func(name string) bool { return name != "" && !known[name] }
	heads := c.Heads()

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
			found = append(found, danglingReplaces(c, i, heads))
		}
	}
	return found
}

func danglingReplaces(c channel, index int, heads []graph.Entry) finding.Finding {
	const dangling = "%s replaces %s, which is not in the catalog"
	entry := c.Entries[index]
	at := c.At("entries[%d].replaces", index)

	oldest := slices.MinFunc(c.Entries, graph.Entry.Compare)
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
		if higher, covered := higherInSkipRange(c, entry); covered {
			at := c.At("entries[%d].skipRange", i)
			found = append(found, at.Errorf("the skipRange %q of %s covers %s, a higher version", entry.SkipRange, entry.Name, higher.Name).
				WithRemedy("End the range below the entry's own version: <%s.", entry.Version))
		}
	}
	return found
}

func higherInSkipRange(c channel, entry graph.Entry) (graph.Entry, bool) {
	covers, err := semver.ParseRange(entry.SkipRange)
	if entry.SkipRange == "" || err != nil {
		return graph.Entry{}, false
	}
	for _, other := range c.Entries {
		if other.Compare(entry) > 0 && covers(other.Version) {
			return other, true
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
