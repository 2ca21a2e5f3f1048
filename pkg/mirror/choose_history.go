package mirror

import (
	"fmt"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// merge joins the histories of the source and the destination. An entry is the source's, wherever that has one.
func (j Job) merge() (catalog.Entries, catalog.Record) {
	to := j.To.Catalog
	entries, record := catalog.Merge(j.From.Catalog.State, to.State)
	record.SignedBy = ""
	if j.SignKey != nil {
		record.SignedBy = j.SignKey.Fingerprint()
	}

	// The destination's images may have other digests, and the way back to them must not be lost.
	for v, gone := range record.Withdrawn {
		if to.Has(v) {
			gone.Operator, gone.Bundle = j.operatorOf(to.Entries[v]), imageref.Digest(to.Entries[v].Image())
		} else if earlier, found := to.Record.Withdrawn[v]; found {
			gone.Operator, gone.Bundle = earlier.Operator, earlier.Bundle
			if j.isOwn(earlier) {
				gone.In, gone.Reason = earlier.In, earlier.Reason
			}
		}
		record.Withdrawn[v] = gone
	}
	return entries, record
}

func (j Job) operatorOf(entry catalog.Entry) string {
	return imageref.Digest(entry.RelatedImage(j.To.Package))
}

// isOwn reports whether a withdrawal was made in the destination.
func (j Job) isOwn(gone catalog.Withdrawal) bool {
	return gone.In == catalog.Mark(j.Destination.Namespace)
}

// refuseOlder refuses a source that lacks what the destination has had from it. What the destination has done
// by itself is no such thing: its withdrawals, its undos and its rebuilds.
func (j Job) refuseOlder(merged catalog.Record) error {
	from, to := j.From.Catalog, j.To.Catalog
	older := fmt.Sprintf("the catalog in %s is older than the one in %s", j.Source, j.Destination)

	lost := slices.DeleteFunc(to.Entries.Versions(), func(v version.Version) bool {
		// Only a plain mirror's entries show where they were built.
		isOwn := imageref.Repository(to.Entries[v].Image()) == j.To.Repos.Bundle && (!j.Rewrite || v.Release > 0)
		return isOwn || from.Knows(v)
	})
	if len(lost) > 0 {
		return fmt.Errorf("%s has %s, which %s has not, and clusters on them would be stranded: mirror from a newer source, or withdraw them first",
			j.Destination, text.Span(lost), j.Source)
	}

	revived := slices.DeleteFunc(merged.History().Withdrawn, func(v version.Version) bool { return !from.Has(v) || j.isOwn(to.Record.Withdrawn[v]) })
	if len(revived) > 0 {
		return fmt.Errorf("%s: it still has %s, which has been withdrawn since. Mirror from a newer source", older, text.Span(revived))
	}

	// Two copies with the same builds and withdrawals can still differ, as in what they deprecate.
	alike := !j.Rewrite && len(to.Rest) == 0 && from.Covers(to.State) && to.Covers(from.State)
	if alike && from.Record.Generation < to.Record.Generation {
		return fmt.Errorf("%s. Mirror from a newer source", older)
	}
	return nil
}

// refuseTwins refuses a name that the source and the destination have each given to a build of their own.
func (j Job) refuseTwins(entries catalog.Entries) error {
	for _, v := range entries.Versions() {
		if theirs, both := j.To.Catalog.Entries[v]; both && j.operatorOf(theirs) != j.operatorOf(entries[v]) {
			return fmt.Errorf("%s and %s have two builds of the name %s, and a version's tag never moves: rebuild that version in the source once more, and then withdraw %[3]s there",
				j.Source, j.Destination, v)
		}
	}
	return nil
}

// checkStranded finds the builds whose clusters could upgrade in the destination, and no longer can.
func (j Job) checkStranded(next catalog.State) (warnings []string, err error) {
	before := j.To.Catalog.State
	stranded := slices.DeleteFunc(before.Known(), func(v version.Version) bool { return j.strands(before, v) || !j.strands(next, v) })
	if len(stranded) == 0 {
		return nil, nil
	}

	lost := text.Span(stranded) + " would have no upgrade in the new catalog, since any would skip a minor"
	detour := "The catalog " + j.Destination.Shown(j.To.Own(j.To.Catalog).Tag) + " stays"
	if !j.Strand {
		return nil, fmt.Errorf("nothing was copied, because clusters on %s\nUpgrade them first, through a copy of the source from before it withdrew those minors if need be. Then give --strand", lost)
	}
	return []string{fmt.Sprintf("Clusters on %s. %s.", lost, detour)}, nil
}

// strands reports whether a catalog has something newer than a withdrawn build, and no way there.
func (j Job) strands(s catalog.State, v version.Version) bool {
	versions := s.Entries.Versions()
	if s.Has(v) || !s.Record.Channels.HasLater(v, versions) {
		return false
	}
	_, moves := s.Record.History().Layout(j.To.Package, versions).Successor(s.Record.Channels.Of(v)[0], v)
	return !moves
}
