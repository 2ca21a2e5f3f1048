package graph

import (
	"slices"

	"github.com/blang/semver/v4"
)

// OLM names a generation of the Operator Lifecycle Manager. The two choose hops differently.
type OLM string

// The generations of OLM.
const (
	V0 OLM = "OLM v0"
	V1 OLM = "OLM v1"
)

// Walker answers where clusters go in one channel under one OLM.
type Walker struct {
	olm OLM
	// candidates are in the order in which the OLM prefers them.
	candidates []candidate
	// next remembers hops, because the walks from all versions share their tails.
	next map[installed]int
}

type candidate struct {
	Entry
	covers semver.Range
}

type installed struct {
	name, version string
	deprecated    bool
}

// Walker prepares c for walking. A skipRange that does not parse covers nothing.
func (c Channel) Walker(olm OLM) *Walker {
	entries := c.replacesChain()
	if olm == V1 {
		entries = slices.SortedStableFunc(slices.Values(c.Entries), preferenceV1)
	}
	w := &Walker{olm: olm, next: map[installed]int{}}
	for _, e := range entries {
		var covers semver.Range
		if e.SkipRange != "" {
			covers, _ = semver.ParseRange(e.SkipRange)
		}
		w.candidates = append(w.candidates, candidate{e, covers})
	}
	return w
}

// Next returns the entry that a cluster running from would move to. from need not be in the channel.
func (w *Walker) Next(from Entry) (Entry, bool) {
	key := installed{from.Name, from.Version.String(), from.Deprecated}
	i, known := w.next[key]
	if !known {
		i = slices.IndexFunc(w.candidates, func(c candidate) bool { return c.succeeds(from) })
		// OLM v1 ranks the installed bundle along with its successors.
		if i >= 0 && w.olm == V1 && preferenceV1(from, w.candidates[i].Entry) < 0 {
			i = -1
		}
		w.next[key] = i
	}
	if i < 0 {
		return Entry{}, false
	}
	return w.candidates[i].Entry, true
}

// Walk returns every hop from from until the cluster stays, or would come back to where it has been.
func (w *Walker) Walk(from Entry) []Entry {
	var hops []Entry
	seen := map[string]bool{from.Name: true}
	for {
		next, ok := w.Next(from)
		if !ok || seen[next.Name] {
			return hops
		}
		seen[next.Name] = true
		hops, from = append(hops, next), next
	}
}

func (c candidate) succeeds(from Entry) bool {
	return c.Name != from.Name &&
		(c.Replaces == from.Name || slices.Contains(c.Skips, from.Name) || c.covers != nil && c.covers(from.Version))
}

// replacesChain lists what OLM v0 can move to: from the head along replaces, less whatever is skipped.
func (c Channel) replacesChain() []Entry {
	heads := c.Heads()
	if len(heads) != 1 {
		return nil
	}
	unvisited, skipped := map[string]Entry{}, map[string]bool{}
	for _, e := range c.Entries {
		unvisited[e.Name] = e
		for _, name := range e.Skips {
			skipped[name] = true
		}
	}
	var chain []Entry
	for e, ok := heads[0], true; ok; e, ok = unvisited[e.Replaces] {
		delete(unvisited, e.Name)
		if !skipped[e.Name] {
			chain = append(chain, e)
		}
	}
	return chain
}

func preferenceV1(a, b Entry) int {
	switch {
	case a.Deprecated == b.Deprecated:
		return b.Compare(a)
	case a.Deprecated:
		return 1
	default:
		return -1
	}
}
