package check

import (
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/agones-operator/agones-olm/pkg/graph"
)

func (p *catalogPackage) channelFaults() []Finding {
	var found []Finding
	bundles := p.bundleNames()
	for i, c := range p.channels {
		name := c.value.Name
		if first := p.channel(name); first != &p.channels[i] {
			found = append(found, c.at("name").errorf("duplicate channel %q; the first is at %s", name, first.at("name")).remedy("Join their entries in one blob."))
		}
		if name == "" || len(c.value.Entries) == 0 {
			found = append(found, c.at("entries").errorf("channel %q must have a name and at least one entry", name))
			continue
		}
		seen := map[string]bool{}
		for j, entry := range c.value.Entries {
			if seen[entry.Name] {
				found = append(found, c.at("entries[%d]", j).errorf("duplicate entry %s in channel %s", entry.Name, name).remedy("Keep one."))
			} else if !bundles[entry.Name] {
				found = append(found, c.at("entries[%d]", j).errorf("entry %s of channel %s has no olm.bundle", entry.Name, name).remedy("Add that blob, or remove the entry."))
			}
			if _, err := semver.ParseRange(entry.SkipRange); entry.SkipRange != "" && err != nil {
				found = append(found, c.at("entries[%d].skipRange", j).errorf("invalid skipRange %q: %v", entry.SkipRange, err).
					remedy(rangeRemedy))
			}
			if slices.Contains(entry.Skips, "") {
				found = append(found, c.at("entries[%d].skips", j).errorf("%s skips an empty name", entry.Name))
			}
			seen[entry.Name] = true
		}
		if edges, _ := p.graph(c.value); len(seen) == len(c.value.Entries) {
			found = append(found, chainFaults(c, edges)...)
		}
	}
	return found
}

// chainFaults follows opm: one head, and from it a chain of replaces that stops at the first skipped entry.
func chainFaults(c blob[declcfg.Channel], edges graph.Channel) []Finding {
	heads := edges.Heads()
	if len(heads) == 0 {
		return []Finding{c.at("entries").errorf("channel %s has no head: its edges form a cycle", edges.Name).remedy("Remove the edge that points to a newer version.")}
	} else if len(heads) > 1 {
		return []Finding{c.at("entries").errorf("multiple channel heads in %s: %s", edges.Name, entryNames(heads)).
			remedy("Let the newest replace or skip the others; a skipRange does not count.")}
	}
	index, skipped, reached := map[string]int{}, map[string]bool{}, map[string]bool{}
	for i, entry := range edges.Entries {
		index[entry.Name] = i
		for _, name := range entry.Skips {
			skipped[name] = true
		}
	}
	for i, more := index[heads[0].Name], true; more; {
		entry := edges.Entries[i]
		if reached[entry.Name] = true; skipped[entry.Replaces] {
			break
		}
		if reached[entry.Replaces] {
			return []Finding{c.at("entries[%d].replaces", i).errorf("a cycle in channel %s: %s replaces %s, which comes after it", edges.Name, entry.Name, entry.Replaces).
				remedy("Remove the edge that points to a newer version.")}
		}
		i, more = index[entry.Replaces]
	}
	var found []Finding
	for i, entry := range edges.Entries {
		if !reached[entry.Name] && !skipped[entry.Name] {
			found = append(found, c.at("entries[%d]", i).errorf("opm counts %s as stranded in channel %s: nothing skips it, and the chain of replaces from the head ends before it", entry.Name, edges.Name).
				remedy("Skip it, or mend the chain, which ends at any entry that is skipped."))
		}
	}
	return found
}

func entryNames(entries []graph.Entry) string {
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name)
	}
	return strings.Join(names, ", ")
}
