package mirror

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// choice is what the destination's catalog is to hold.
type choice struct {
	// entries are as the source has them, but for the builds that only the destination has.
	entries catalog.Entries
	record  catalog.Record
	links   []version.Version
	// derived says that the source's catalog image cannot serve as it is.
	derived bool
}

// choose takes no build from the destination unless it is withdrawn, since a cluster there may run it.
func (j Job) choose() (choice, error) {
	from, to := j.From.Catalog, j.To.Catalog
	merged, record := j.merge()
	if err := cmp.Or(j.refuseOlder(record), j.refuseTwins(merged)); err != nil {
		return choice{}, err
	}

	available := merged.Versions()
	inRange := func(v version.Version) bool { return j.Versions.IsZero() || j.Versions.Contains(v.Upstream()) }
	if !slices.ContainsFunc(available, inRange) {
		return choice{}, fmt.Errorf("%s has no version in %q; it has %s", j.Source, j.Versions, text.Span(available))
	}

	c := choice{entries: maps.Clone(merged), record: record}
	maps.DeleteFunc(c.entries, func(v version.Version, _ catalog.Entry) bool { return !inRange(v) && !to.Has(v) })
	if err := j.addLinks(&c, merged); err != nil {
		return choice{}, err
	}
	isShared := len(from.Rest)+len(to.Rest) > 0
	c.derived = j.Rewrite || isShared || len(c.entries) < len(merged) || !from.Covers(to.State)
	return c, nil
}

// addLinks adds the newest build of each minor that clusters would skip, and the rebuilds that keep them from an older
// operator. Where a deprecation still strands one, it goes on to the newest of the later minors.
func (j Job) addLinks(c *choice, merged catalog.Entries) error {
	available := merged.Versions()
	newest := map[version.Line]version.Version{}
	for _, v := range available {
		// A build in stable is in every channel, and so bridges them all.
		earlier, found := newest[v.Line()]
		bridgesAsMany := !found || c.record.Channels.IsStable(v) || !c.record.Channels.IsStable(earlier)
		if v.Pre == "" && bridgesAsMany {
			newest[v.Line()] = v
		}
	}
	add := func(v version.Version) {
		c.entries[v] = merged[v]
		c.links = version.Sorted(append(c.links, v))
	}

	// Clusters may also run a build that the destination has had, and is withdrawn.
	for _, v := range j.To.Catalog.Known() {
		if link, found := j.stepFrom(v, *c, available); found {
			add(link)
		}
	}

	for _, gap := range graph.Gaps(j.From.Catalog.Entries.Versions(), c.entries.Versions()) {
		if link, found := newest[gap]; found {
			add(link)
		} else if !slices.Contains(j.Config.Catalog.AcceptGaps, gap) {
			return fmt.Errorf("%s has withdrawn every build of %s, so its clusters would skip that minor: rebuild one in the source, or list %[2]s under catalog.acceptGaps in the config",
				j.Destination, gap)
		}
	}

	// The destination may have a build from before the source had to rebuild it.
	for _, downgrade := range c.record.History().Downgrades(c.entries.Versions()) {
		for _, v := range available {
			if downgrade.To.SupersededBy([]version.Version{v}) {
				add(v)
			}
		}
	}

	oldest := c.entries.Versions()[0]
	_, err := catalog.Revise(j.From.Catalog.State, c.entries, c.record)
	for _, link := range version.Sorted(slices.Collect(maps.Values(newest))) {
		if _, kept := c.entries[link]; err != nil && !kept && link.Compare(oldest) > 0 {
			add(link)
			_, err = catalog.Revise(j.From.Catalog.State, c.entries, c.record)
		}
	}
	return err
}

// stepFrom returns the upgrade from a build whose clusters the choice so far would leave with none.
func (j Job) stepFrom(v version.Version, c choice, available []version.Version) (version.Version, bool) {
	if j.strands(j.To.Catalog.State, v) || !j.strands(catalog.State{Entries: c.entries, Record: c.record}, v) {
		return version.Version{}, false
	}
	return c.record.History().Layout(j.To.Package, available).Successor(c.record.Channels.Of(v)[0], v)
}
