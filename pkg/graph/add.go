package graph

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
)

// EntryOf returns a bundle's entry, with the edges that its CSV states.
func EntryOf(csv *v1alpha1.ClusterServiceVersion) Entry {
	var release []string
	for _, part := range csv.Spec.Release.Release {
		release = append(release, part.String())
	}
	return Entry{
		Name:      csv.Name,
		Version:   csv.Spec.Version.Version,
		Release:   strings.Join(release, "."),
		Replaces:  csv.Spec.Replaces,
		Skips:     csv.Spec.Skips,
		SkipRange: csv.Annotations[v1alpha1.SkipRangeAnnotationKey],
	}
}

// Add returns the package with the entry in those channels, which it starts if need be. The entry keeps its own edges,
// and gets those that it lacks from the order of versions. Withdrawn are bundles that have left the catalog, and that
// clusters may still run. The result may strand a cluster, which KeepsPaths finds.
func (p Package) Add(e Entry, channels []string, withdrawn []Entry) Package {
	_, isOffered := p.Entry(e.Replaces)
	replacesKnown := e.Replaces == "" || isOffered || slices.ContainsFunc(withdrawn, named(e.Replaces))
	previous := p.previous(e)

	p.Channels = slices.Clone(p.Channels)
	for _, name := range channels {
		i := slices.IndexFunc(p.Channels, func(c Channel) bool { return c.Name == name })
		if i < 0 {
			i, p.Channels = len(p.Channels), append(p.Channels, Channel{Name: name})
		}
		if c := p.Channels[i]; !c.Has(e.Name) {
			joining := e
			if !c.Has(previous) {
				joining.Replaces = cmp.Or(e.Replaces, previous)
			}
			c.Entries = append(slices.Clone(c.Entries), c.linked(joining, replacesKnown))
			p.Channels[i] = c.leadingOnFrom(e).rescuing(withdrawn)
		}
	}
	return p
}

// previous names the version before an entry that states no edges, so that its clusters can switch to the entry's
// channel. Only a CSV can say that an upgrade crosses majors.
func (p Package) previous(e Entry) string {
	var previous Entry
	for _, c := range p.Channels {
		for _, other := range c.Entries {
			if other.Version.Major == e.Version.Major && other.Compare(e) < 0 && other.Compare(previous) >= 0 {
				previous = other
			}
		}
	}
	if len(e.Skips) > 0 || e.SkipRange != "" {
		return ""
	}
	return previous.Name
}

// Promote is Add for an entry with the edges of another channel, or of an earlier time. Those from bundles that this
// channel leads through give way to the order of versions, so that every cluster keeps its path.
func (p Package) Promote(e Entry, channel string, withdrawn []Entry) Package {
	chain := Channel{Entries: channelNamed(p.Channels, channel).replacesChain()}
	e.Skips = slices.DeleteFunc(slices.Clone(e.Skips), chain.Has)
	if channelNamed(p.Channels, channel).Has(e.Replaces) {
		e.Replaces = ""
	}
	return p.Add(e, []string{channel}, withdrawn)
}

// Entry returns a bundle's entry in the first channel that has it.
func (p Package) Entry(name string) (Entry, bool) {
	for _, c := range p.Channels {
		if i := slices.IndexFunc(c.Entries, named(name)); i >= 0 {
			return c.Entries[i], true
		}
	}
	return Entry{}, false
}

// Has reports whether the channel has a bundle.
func (c Channel) Has(name string) bool { return slices.ContainsFunc(c.Entries, named(name)) }

func named(name string) func(Entry) bool { return func(e Entry) bool { return e.Name == name } }

// linked returns the entry with the edges that lead to it in this channel.
func (c Channel) linked(e Entry, replacesKnown bool) Entry {
	e.Skips = slices.Clone(e.Skips)
	inRange := func(other Entry) bool { return len(Covered([]semver.Version{other.Version}, e.SkipRange)) > 0 }

	chain := c.replacesChain()
	i := slices.IndexFunc(chain, func(other Entry) bool { return other.Compare(e) <= 0 && !slices.Contains(e.Skips, other.Name) })
	switch {
	case i < 0 || c.Has(e.Replaces):
	case e.Replaces == "":
		e.Replaces = chain[i].Name
	case replacesKnown || inRange(chain[i]):
		// A version that nobody has added may be a step that clusters must take, so it is not passed over.
		e.Replaces, e.Skips = chain[i].Name, append(e.Skips, e.Replaces)
	}

	// opm finds a channel's head by names alone.
	for _, head := range c.Heads() {
		if inRange(head) && head.Name != e.Replaces && !slices.Contains(e.Skips, head.Name) {
			e.Skips = append(e.Skips, head.Name)
		}
	}
	return e
}

// leadingOnFrom gives a late patch its way forward. It changes no upgrade that the channel has.
func (c Channel) leadingOnFrom(e Entry) Channel {
	_, moves := c.Walker(V0).Next(e)
	heads := c.Heads()
	isOnlyHead := len(heads) == 1 && heads[0].Name == e.Name
	if moves || isOnlyHead {
		return c
	}
	others := Channel{Entries: slices.DeleteFunc(slices.Clone(c.Entries), named(e.Name))}
	return c.withEdge(e, others.replacesChain())
}

// rescuing gives a way forward to each of the bundles that has none.
func (c Channel) rescuing(bundles []Entry) Channel {
	walker := c.Walker(V0)
	for _, from := range bundles {
		if _, moves := walker.Next(from); !moves {
			c = c.withEdge(from, c.replacesChain())
		}
	}
	return c
}

// withEdge has the oldest entry of the chain that is newer than from skip it.
func (c Channel) withEdge(from Entry, chain []Entry) Channel {
	for _, next := range slices.Backward(chain) {
		if next.Compare(from) > 0 {
			c.Entries = slices.Clone(c.Entries)
			c.Entries[slices.IndexFunc(c.Entries, named(next.Name))].Skips = append(slices.Clip(next.Skips), from.Name)
			break
		}
	}
	return c
}

// Remove returns the package without a bundle. What replaced it now skips it, so that its clusters still move on.
// A channel that had nothing else is dropped.
func (p Package) Remove(name string) Package {
	var channels []Channel
	for _, c := range p.Channels {
		if c.Has(name) {
			c = c.without(name)
		}
		if len(c.Entries) > 0 {
			channels = append(channels, c)
		}
	}
	p.Channels = channels
	return p
}

func (c Channel) without(name string) Channel {
	gone := c.Entries[slices.IndexFunc(c.Entries, named(name))]
	c.Entries = slices.DeleteFunc(slices.Clone(c.Entries), named(name))
	for i, e := range c.Entries {
		if e.Replaces == name {
			c.Entries[i].Replaces = gone.Replaces
			c.Entries[i].Skips = slices.Compact(slices.Sorted(slices.Values(slices.Concat(e.Skips, gone.Skips, []string{name}))))
		}
	}

	// What only that bundle skipped is a head again.
	heads := slices.SortedFunc(slices.Values(c.Heads()), Entry.Compare)
	if len(heads) == 0 {
		return c
	}
	head := &c.Entries[slices.IndexFunc(c.Entries, named(heads[len(heads)-1].Name))]
	for _, older := range slices.Backward(heads[:len(heads)-1]) {
		if head.Replaces == "" {
			head.Replaces = older.Name
		} else {
			head.Skips = append(slices.Clip(head.Skips), older.Name)
		}
	}
	return c.rescuing(c.Entries)
}

// KeepsPaths refuses a package that strands or downgrades a cluster where the one before did not. A cluster may run
// any bundle that its channel has, or had.
func (p Package) KeepsPaths(before Package) error {
	for _, c := range p.Channels {
		if err := c.keepsPaths(channelNamed(before.Channels, c.Name)); err != nil {
			return fmt.Errorf("in the channel %s, %w", c.Name, err)
		}
	}
	return nil
}

func (c Channel) keepsPaths(before Channel) error {
	heads := slices.SortedFunc(slices.Values(c.Heads()), Entry.Compare)
	if len(heads) > 1 && len(heads) > len(before.Heads()) {
		older, newer := heads[0], heads[len(heads)-1]
		if newer.Replaces != "" && !c.Has(newer.Replaces) {
			return fmt.Errorf("clusters on %s would be stranded, because %s replaces %s, which is not there. Add that one too, or name %[1]s in the CSV's skips or olm.skipRange",
				older.Name, newer.Name, newer.Replaces)
		}
		return fmt.Errorf("clusters on %s would be stranded, because %s does not lead on from it. Name it in the CSV's replaces, skips or olm.skipRange", older.Name, newer.Name)
	}

	for _, olm := range []OLM{V0, V1} {
		now, then := c.Walker(olm), before.Walker(olm)
		for _, from := range slices.Concat(c.Entries, before.Entries) {
			fault := pathFault(now, from, heads)
			wasFaulty := fault != "" && before.Has(from.Name) && pathFault(then, from, before.Heads()) != ""
			if fault != "" && !wasFaulty {
				return fmt.Errorf("under %s, clusters on %s would %s", olm, from.Name, fault)
			}
		}
	}
	return nil
}

// pathFault says what is wrong with the first upgrade from an entry, or nothing.
func pathFault(w *Walker, from Entry, heads []Entry) string {
	to, moves := w.Next(from)
	switch {
	case moves && to.Compare(from) < 0:
		return "move down to " + to.Name
	case moves, len(heads) == 1 && heads[0].Compare(from) <= 0:
		return ""
	}
	return "be stranded"
}

// Upgrade is the step that OLM v0 takes from one bundle.
type Upgrade struct{ From, To Entry }

// UpgradesSince returns the steps that no channel had before. Of many to one bundle, it keeps the shortest and the longest.
func (p Package) UpgradesSince(before Package) []Upgrade {
	known := map[[2]string]bool{}
	for _, u := range before.upgrades(nil) {
		known[[2]string{u.From.Name, u.To.Name}] = true
	}

	starts := map[string][]Upgrade{}
	for _, u := range p.upgrades(before.Channels) {
		if pair := [2]string{u.From.Name, u.To.Name}; !known[pair] {
			known[pair] = true
			starts[u.To.Name] = append(starts[u.To.Name], u)
		}
	}

	var found []Upgrade
	for _, to := range slices.Sorted(maps.Keys(starts)) {
		all := slices.SortedFunc(slices.Values(starts[to]), func(a, b Upgrade) int { return a.From.Compare(b.From) })
		found = append(found, slices.Delete(all, 1, max(1, len(all)-1))...)
	}
	return found
}

// upgrades also starts from the entries that the channels had earlier.
func (p Package) upgrades(earlier []Channel) []Upgrade {
	var all []Upgrade
	for _, c := range p.Channels {
		walker := c.Walker(V0)
		for _, from := range slices.Concat(c.Entries, channelNamed(earlier, c.Name).Entries) {
			if to, moves := walker.Next(from); moves {
				all = append(all, Upgrade{From: from, To: to})
			}
		}
	}
	return all
}

// channelNamed returns an empty channel where there is none of that name.
func channelNamed(channels []Channel, name string) Channel {
	if i := slices.IndexFunc(channels, func(c Channel) bool { return c.Name == name }); i >= 0 {
		return channels[i]
	}
	return Channel{}
}
