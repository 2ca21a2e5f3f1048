package publish

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// The permanent tags are the log of a package. A change counts once its catalog has such a tag, and "latest" only shows
// clusters the newest. So nothing is lost where "latest" is written late, moved back or deleted.

// logEntry is a permanent tag.
type logEntry struct {
	reference, id string
	newest        version.Version
}

// head is a catalog that no other has built on.
type head struct {
	catalog.State
	digest string
}

// log lists the permanent tags, the highest version first.
func (r Reader) log(ctx context.Context) ([]logEntry, error) {
	tags, err := r.Client.Tags(ctx, r.Repos.Catalog)
	if err != nil {
		return nil, err
	}

	var entries []logEntry
	for _, tag := range tags {
		if newest, permanent := registry.HeadOf(tag); permanent {
			entries = append(entries, logEntry{reference: r.Repos.Catalog + ":" + tag, id: tag[strings.LastIndex(tag, "-")+1:], newest: newest})
		}
	}
	slices.SortFunc(entries, func(a, b logEntry) int { return cmp.Or(b.newest.Compare(a.newest), cmp.Compare(a.id, b.id)) })
	return entries, nil
}

// withLog adds to the heads every catalog of the log that holds something new. It reads none that a head descends from.
func (r Reader) withLog(ctx context.Context, heads []head, log []logEntry) ([]head, error) {
	for _, entry := range log {
		if slices.ContainsFunc(heads, entry.isKnownTo) {
			continue
		}
		found, err := r.catalogAt(ctx, entry.reference)
		if errors.Is(err, oci.ErrForeign) || errors.Is(err, registry.ErrNotFound) {
			continue // somebody else's tag may look like a permanent one
		}
		if err != nil {
			return nil, err
		}
		heads = addHead(heads, head{State: found.State, digest: found.Digest})
	}
	return heads, nil
}

// isKnownTo goes by the version where the head has no lineage, since a catalog's newest version never goes down.
func (e logEntry) isKnownTo(h head) bool {
	if h.Record.Lineage == nil && e.newest.Compare(h.Newest()) < 0 {
		return true
	}
	return e.id == catalog.ID(h.digest) || h.Record.Lineage.Includes(e.id)
}

func addHead(heads []head, next head) []head {
	for _, h := range heads {
		addsNothing := h.Covers(next.State) && !next.descendsFrom(h)
		if addsNothing || h.descendsFrom(next) {
			return heads
		}
	}
	heads = slices.DeleteFunc(heads, func(h head) bool { return next.descendsFrom(h) || next.Covers(h.State) })
	return append(heads, next)
}

// descendsFrom goes by the generation where neither has a lineage.
func (h head) descendsFrom(other head) bool {
	if h.Record.Lineage != nil || other.Record.Lineage != nil {
		return h.Record.Lineage.Includes(catalog.ID(other.digest))
	}
	knowsAll := !slices.ContainsFunc(other.Known(), func(v version.Version) bool { return !h.Knows(v) })
	return knowsAll && h.Record.Generation > other.Record.Generation
}

// merged joins the heads. Two changes that are each sound may together give a graph that is refused. The result then
// keeps the first head's text, and the run meets that refusal itself, unless it is the rebuild or the undo that mends it.
func merged(heads []head) catalog.State {
	state := heads[0].State
	for _, other := range heads[1:] {
		state.Entries, state.Record = catalog.Merge(state, other.State)
		state.Record.SignedBy = cmp.Or(state.Record.SignedBy, other.Record.SignedBy)
	}
	if len(heads) > 1 {
		if revised, err := catalog.Revise(heads[0].State, state.Entries, state.Record); err == nil {
			return revised.State
		}
	}
	return state
}

// lineageAfter returns the lineage of a catalog that is built on the heads, and so settles the whole log.
func lineageAfter(heads []head, log []logEntry) *catalog.Lineage {
	var parents, ancestors []string
	for _, entry := range log {
		ancestors = append(ancestors, entry.id)
	}
	for _, h := range heads {
		parents = append(parents, h.digest)
		ancestors = append(ancestors, catalog.ID(h.digest))
		if h.Record.Lineage != nil {
			ancestors = append(ancestors, h.Record.Lineage.Ancestors...)
		}
	}
	return catalog.NewLineage(parents, ancestors)
}
