package graph

import (
	"slices"

	"github.com/blang/semver/v4"
)

// OLM names a generation of the Operator Lifecycle Manager. The two choose upgrades differently.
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
	successors successors
	// next remembers each result of choose, because the walks from all versions share their tails.
	next map[installed]int
}

type candidate struct {
	Entry
	covers semver.Range
}

func candidateOf(e Entry) candidate {
	c := candidate{Entry: e}
	if e.SkipRange != "" {
		c.covers, _ = semver.ParseRange(e.SkipRange)
	}
	return c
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
		w.candidates = append(w.candidates, candidateOf(e))
	}
	w.successors = indexSuccessors(w.candidates, c.Entries)
	return w
}

// Next returns the entry that a cluster running from would move to. from need not be in the channel.
func (w *Walker) Next(from Entry) (Entry, bool) {
	key := installed{name: from.Name, version: from.Version.String(), deprecated: from.Deprecated}
	i, known := w.next[key]
	if !known {
		i = w.choose(from)
		w.next[key] = i
	}

	if i < 0 {
		return Entry{}, false
	}
	return w.candidates[i].Entry, true
}

// choose returns the index of the candidate to move to, or -1.
func (w *Walker) choose(from Entry) int {
	i := w.successors.earliest(from)
	for i < len(w.candidates) && !w.candidates[i].succeeds(from) {
		i++
	}
	if i == len(w.candidates) {
		return -1
	}

	// OLM v1 ranks the installed bundle along with its successors.
	if w.olm == V1 && preferenceV1(from, w.candidates[i].Entry) < 0 {
		return -1
	}
	return i
}

// Walk returns every upgrade from from until the cluster stays, or would come back to where it has been.
func (w *Walker) Walk(from Entry) []Entry {
	var path []Entry
	seen := map[string]bool{from.Name: true}
	for {
		next, ok := w.Next(from)
		if !ok || seen[next.Name] {
			return path
		}
		seen[next.Name] = true
		path = append(path, next)
		from = next
	}
}

func (c candidate) succeeds(from Entry) bool {
	if c.Name == from.Name {
		return false
	}

	inSkipRange := c.covers != nil && c.covers(from.Version)
	return c.Replaces == from.Name || slices.Contains(c.Skips, from.Name) || inSkipRange
}

// replacesChain lists what OLM v0 can move to: from the head along replaces, less whatever is skipped.
func (c Channel) replacesChain() []Entry {
	heads := c.Heads()
	if len(heads) != 1 {
		return nil
	}

	unvisited := map[string]Entry{}
	skipped := map[string]bool{}
	for _, e := range c.Entries {
		unvisited[e.Name] = e
		for _, name := range e.Skips {
			skipped[name] = true
		}
	}

	var chain []Entry
	at := heads[0]
	for {
		delete(unvisited, at.Name) // so that a cycle ends the chain
		if !skipped[at.Name] {
			chain = append(chain, at)
		}

		replaced, found := unvisited[at.Replaces]
		if !found {
			return chain
		}
		at = replaced
	}
}

// preferenceV1 sorts the newest first, and whatever is deprecated last.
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
