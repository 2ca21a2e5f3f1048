package rules

import (
	"slices"

	"github.com/blang/semver/v4"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

const cycleRemedy = "Remove the edge that points to a newer version."

func channelFaults(p *load.Package) []finding.Finding {
	bundles := p.BundleNames()

	var found []finding.Finding
	firstOfName := map[string]finding.Place{}
	for _, c := range channelsOf(p) {
		if first, repeated := firstOfName[c.Name]; repeated {
			found = append(found, c.At("name").Errorf("duplicate channel %q; the first is at %s", c.Name, first).
				WithRemedy("Join their entries in one blob."))
		} else {
			firstOfName[c.Name] = c.At("name")
		}

		if c.Name == "" || len(c.Entries) == 0 {
			found = append(found, c.At("entries").Errorf("channel %q must have a name and at least one entry", c.Name))
			continue
		}
		found = append(found, entryFaults(c, bundles)...)
	}
	return found
}

func entryFaults(c channel, bundles map[string]bool) []finding.Finding {
	var found []finding.Finding
	seen := map[string]bool{}
	for i, entry := range c.Entries {
		switch {
		case seen[entry.Name]:
			found = append(found, c.At("entries[%d]", i).Errorf("duplicate entry %s in channel %s", entry.Name, c.Name).WithRemedy("Keep one."))
		case !bundles[entry.Name]:
			found = append(found, c.At("entries[%d]", i).Errorf("entry %s of channel %s has no olm.bundle", entry.Name, c.Name).
				WithRemedy("Add that blob, or remove the entry."))
		}
		seen[entry.Name] = true

		if _, err := semver.ParseRange(entry.SkipRange); entry.SkipRange != "" && err != nil {
			found = append(found, c.At("entries[%d].skipRange", i).Errorf("invalid skipRange %q: %v", entry.SkipRange, err).
				WithRemedy(RangeRemedy))
		}
		if slices.Contains(entry.Skips, "") {
			found = append(found, c.At("entries[%d].skips", i).Errorf("%s skips an empty name", entry.Name))
		}
	}

	// With a name in it twice, the chain is not defined.
	if len(seen) < len(c.Entries) {
		return found
	}
	return append(found, chainFaults(c)...)
}

// chainFaults follows opm: one head, and from it a chain of replaces that stops at the first skipped entry.
func chainFaults(c channel) []finding.Finding {
	heads := c.Heads()
	if len(heads) == 0 {
		fault := c.At("entries").Errorf("channel %s has no head: its edges form a cycle", c.Name)
		return []finding.Finding{fault.WithRemedy(cycleRemedy)}
	}
	if len(heads) > 1 {
		fault := c.At("entries").Errorf("multiple channel heads in %s: %s", c.Name, entryNames(heads))
		return []finding.Finding{fault.WithRemedy("Let the newest replace or skip the others; a skipRange does not count.")}
	}

	indexOf := map[string]int{}
	skipped := map[string]bool{}
	for i, entry := range c.Entries {
		indexOf[entry.Name] = i
		for _, name := range entry.Skips {
			skipped[name] = true
		}
	}

	reached := map[string]bool{}
	for i := indexOf[heads[0].Name]; ; {
		entry := c.Entries[i]
		reached[entry.Name] = true

		next, inChannel := indexOf[entry.Replaces]
		if !inChannel || skipped[entry.Replaces] {
			break
		}
		if reached[entry.Replaces] {
			const message = "a cycle in channel %s: %s replaces %s, which comes after it"
			fault := c.At("entries[%d].replaces", i).Errorf(message, c.Name, entry.Name, entry.Replaces)
			return []finding.Finding{fault.WithRemedy(cycleRemedy)}
		}
		i = next
	}

	var found []finding.Finding
	for i, entry := range c.Entries {
		if !reached[entry.Name] && !skipped[entry.Name] {
			const message = "opm counts %s as stranded in channel %s: " +
				"nothing skips it, and the chain of replaces from the head ends before it"
			found = append(found, c.At("entries[%d]", i).Errorf(message, entry.Name, c.Name).
				WithRemedy("Skip it, or mend the chain, which ends at any entry that is skipped."))
		}
	}
	return found
}
