package mirror

import (
	"fmt"
	"maps"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// choice is what the destination's catalog is to hold.
type choice struct {
	// entries are as the source has them.
	entries catalog.Entries
	record  catalog.Record
	links   []version.Version
	// derived says that the source's catalog image cannot serve as it is.
	derived bool
}

// choose never takes a build from the destination that the source still has, since a cluster there may run it.
func (j Job) choose() (choice, error) {
	from, to := j.From.Catalog, j.To.Catalog
	next, own := j.nextRecord()
	if err := j.refuseLoss(own); err != nil {
		return choice{}, err
	}

	available := slices.DeleteFunc(from.Entries.Versions(), func(v version.Version) bool { return slices.Contains(own, v) })
	inRange := func(v version.Version) bool { return j.Versions.IsZero() || j.Versions.Contains(v.Upstream()) }
	if !slices.ContainsFunc(available, inRange) {
		return choice{}, fmt.Errorf("%s has no version in %q; it has %s", j.Source, j.Versions, text.Span(available))
	}
	wanted := slices.DeleteFunc(slices.Clone(available), func(v version.Version) bool { return !inRange(v) && !to.Has(v) })

	c := choice{entries: catalog.Entries{}, record: next}
	for _, v := range wanted {
		c.entries[v] = from.Entries[v]
	}
	if err := j.addLinks(&c, available); err != nil {
		return choice{}, err
	}
	c.derived = j.Rewrite || len(own) > 0 || len(c.entries) < len(from.Entries)
	return c, nil
}

// nextRecord follows the source's withdrawals, and keeps those that were made in the destination, which it also returns.
func (j Job) nextRecord() (next catalog.Record, own []version.Version) {
	to := j.To.Catalog
	next = j.From.Catalog.Record.Editable()
	next.Generation = max(next.Generation, to.Record.Generation)
	next.SignedBy = ""
	if j.SignKey != nil {
		next.SignedBy = j.SignKey.Fingerprint()
	}

	// A rewritten bundle has another digest, and the way back to it must not be lost.
	for v, gone := range next.Withdrawn {
		if to.Has(v) {
			gone.Bundle = imageref.Digest(to.Entries[v].Image())
		} else if earlier, found := to.Record.Withdrawn[v]; found {
			gone.Bundle = earlier.Bundle
		}
		next.Withdrawn[v] = gone
	}

	for v, gone := range to.Record.Withdrawn {
		if gone.In == catalog.Mark(j.Destination.Namespace) {
			next.Withdrawn[v] = gone
			own = append(own, v)
		}
	}
	return next, own
}

func (j Job) refuseLoss(own []version.Version) error {
	from, to := j.From.Catalog, j.To.Catalog
	known := from.Known()
	lost := slices.DeleteFunc(to.Entries.Versions(), func(v version.Version) bool { return slices.Contains(known, v) })
	if len(lost) > 0 {
		return fmt.Errorf("%s has %s, which %s has not, and clusters on them would be stranded: mirror from a newer source, or withdraw them first",
			j.Destination, text.Span(lost), j.Source)
	}

	// Only a plain mirror counts its generations as the source does.
	follows := !j.Rewrite && len(own) == 0
	if follows && from.Record.Generation < to.Record.Generation {
		return fmt.Errorf("the catalog in %s is older than the one in %s, and could bring back what has been withdrawn since", j.Source, j.Destination)
	}
	return nil
}

// addLinks adds the newest build of each minor that clusters would skip, and the rebuilds that keep them from an older
// operator. Where a deprecation still strands one, it goes on to the newest of the later minors.
func (j Job) addLinks(c *choice, available []version.Version) error {
	newest := map[version.Line]version.Version{}
	for _, v := range available {
		if v.Pre == "" {
			newest[v.Line()] = v
		}
	}
	add := func(v version.Version) {
		c.entries[v] = j.From.Catalog.Entries[v]
		c.links = version.Sorted(append(c.links, v))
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
