package publish

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// The permanent tags are the log of a catalog. A change counts once its catalog has such a tag, and "latest" only shows
// clusters the newest. So nothing is lost where "latest" is written late, moved back or deleted.
//
// A run succeeds only if, after it has moved "latest", the log has gained no catalog but its own. So of two runs that
// cross, only the one that "latest" shows can have succeeded. Where their changes cannot both stand, the other's is
// dropped, and that run finds so when it starts again.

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
		if newest, id := r.Repos.ParsePermanent(tag); id != "" {
			entries = append(entries, logEntry{reference: r.Repos.Catalog + ":" + tag, id: id, newest: newest})
		}
	}
	slices.SortFunc(entries, func(a, b logEntry) int { return cmp.Or(b.newest.Compare(a.newest), cmp.Compare(a.id, b.id)) })
	return entries, nil
}

// tagOf returns a catalog's permanent tag, or nothing.
func tagOf(log []logEntry, digest string) string {
	if i := slices.IndexFunc(log, func(e logEntry) bool { return e.id == catalog.ID(digest) }); i >= 0 {
		return log[i].reference
	}
	return ""
}

// withLog adds every catalog of the log that may hold something new. It reads none that an earlier one descends from.
func (r Reader) withLog(ctx context.Context, read []head, log []logEntry) ([]head, error) {
	for _, entry := range log {
		if slices.ContainsFunc(read, entry.isKnownTo) {
			continue
		}
		found, err := r.catalogAt(ctx, entry.reference)
		if errors.Is(err, oci.ErrForeign) || errors.Is(err, registry.ErrNotFound) {
			continue // somebody else's tag may look like a permanent one
		}
		if err != nil {
			return nil, err
		}

		// Where "latest" is far behind, this keeps the whole log out of memory.
		next := head{State: found.State, digest: found.Digest}
		read = append(slices.DeleteFunc(read, func(h head) bool { return next.Record.Lineage.Includes(catalog.ID(h.digest)) }), next)
	}
	return read, nil
}

// headsAmong returns the catalogs that hold something which no other does. Those that build on "latest" come first.
func headsAmong(read []head, latest string) []head {
	var heads []head
	for _, next := range read {
		isSettled := slices.ContainsFunc(read, func(h head) bool { return h.descendsFrom(next) })
		isCovered := slices.ContainsFunc(heads, func(h head) bool { return h.covers(next) })
		if !isSettled && !isCovered {
			heads = append(slices.DeleteFunc(heads, func(h head) bool { return next.covers(h) }), next)
		}
	}

	served := slices.IndexFunc(heads, func(h head) bool { return h.digest == latest || h.Record.Lineage.Includes(catalog.ID(latest)) })
	if served > 0 {
		heads[0], heads[served] = heads[served], heads[0]
	}
	return heads
}

// isKnownTo goes by the version where the head has no lineage, since a catalog's newest version never goes down.
func (e logEntry) isKnownTo(h head) bool {
	hasVersions := len(h.Entries) > 0 && e.newest != version.Version{}
	if h.Record.Lineage == nil && hasVersions && e.newest.Compare(h.Newest()) < 0 {
		return true
	}
	return e.id == catalog.ID(h.digest) || h.Record.Lineage.Includes(e.id)
}

func (h head) covers(other head) bool { return h.Covers(other.State) && h.HasSameRest(other.State) }

// descendsFrom goes by the generation where neither has a lineage.
func (h head) descendsFrom(other head) bool {
	if h.Record.Lineage != nil || other.Record.Lineage != nil {
		return h.Record.Lineage.Includes(catalog.ID(other.digest))
	}
	knowsAll := !slices.ContainsFunc(other.Known(), func(v version.Version) bool { return !h.Knows(v) })
	return knowsAll && h.Record.Generation > other.Record.Generation
}

// merged joins the heads. It also returns the digests of those that it drops, because they conflict with an earlier one.
func merged(heads []head) (state catalog.State, dropped []string) {
	state = heads[0].State
	for _, other := range heads[1:] {
		if joined, fits := catalog.Join(state, other.State); fits {
			state = joined
		} else {
			dropped = append(dropped, other.digest)
		}
	}
	return state, dropped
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
