package chartvalues

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/text"
)

// Unknown is a value that nothing reads.
type Unknown struct {
	// Path has dots between its keys. A key that has a dot of its own is in quotes.
	Path string
	// Nearest is the path of the value that was probably meant, if any is near.
	Nearest string
}

func (u Unknown) String() string {
	if u.Nearest == "" {
		return fmt.Sprintf("The chart has no value %s.", u.Path)
	}
	return fmt.Sprintf("The chart has no value %s. Did you mean %s?", u.Path, u.Nearest)
}

// Unknown returns the outermost keys that nothing reads, in order. It does not look into lists.
func (k *Known) Unknown(values map[string]any) []Unknown {
	mentioned := words{}
	if k.usesTpl {
		mentioned = maps.Clone(k.mentioned)
		mentioned.addValue(values)
	}
	if mentioned[allValues] {
		return nil
	}
	return k.unknownUnder(nil, values, []*name{k.root}, mentioned)
}

// unknownUnder takes all the names that stand for the path, since a loop reads what another line reads by its key.
func (k *Known) unknownUnder(path []string, values map[string]any, names []*name, mentioned words) []Unknown {
	hasKeys := slices.ContainsFunc(names, func(n *name) bool { return len(n.children) > 0 || n.anyChild != nil })
	if !hasKeys || slices.ContainsFunc(names, func(n *name) bool { return n.isFree }) {
		return nil
	}

	var found []Unknown
	for _, key := range slices.Sorted(maps.Keys(values)) {
		var below []*name
		for _, n := range names {
			below = append(below, n.children[key], n.anyChild)
		}
		below = slices.DeleteFunc(below, func(n *name) bool { return n == nil })

		switch {
		case mentioned[key]:
		case len(below) == 0:
			found = append(found, Unknown{Path: spell(append(path, key)), Nearest: spell(k.nearest(path, key, names))})
		default:
			children, _ := values[key].(map[string]any)
			found = append(found, k.unknownUnder(append(path, key), children, below, mentioned)...)
		}
	}
	return found
}

// nearest tries a slip of the pen, then a key that is a whole path, and then a key at the wrong depth.
func (k *Known) nearest(path []string, key string, names []*name) []string {
	var siblings []string
	for _, n := range names {
		siblings = slices.AppendSeq(siblings, maps.Keys(n.children))
	}
	slices.Sort(siblings)
	if near := closest(key, siblings); text.Distance(key, near) <= min(len(key)/2, max(2, len(key)/3)) && near != "" {
		return append(slices.Clone(path), near)
	}

	keys := strings.Split(key, ".")
	elsewhere := map[string][]string{}
	k.root.findKey(keys[len(keys)-1], nil, elsewhere)
	return elsewhere[closest(strings.Join(append(path, key), "."), slices.Sorted(maps.Keys(elsewhere)))]
}

func closest(to string, candidates []string) string {
	if len(candidates) == 0 {
		return ""
	}
	return slices.MinFunc(candidates, func(a, b string) int { return text.Distance(to, a) - text.Distance(to, b) })
}

// findKey adds the paths that end in key to found.
func (n *name) findKey(key string, path []string, found map[string][]string) {
	for own, child := range n.children {
		below := append(slices.Clone(path), own)
		if strings.EqualFold(own, key) {
			found[strings.Join(below, ".")] = below
		}
		child.findKey(key, below, found)
	}
}

func spell(path []string) string {
	var keys []string
	for _, key := range path {
		if key == "" || strings.ContainsAny(key, `. "`) || text.Line(key) != key {
			key = fmt.Sprintf("%q", key)
		}
		keys = append(keys, key)
	}
	return strings.Join(keys, ".")
}
