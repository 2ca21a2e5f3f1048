package branch

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/config"
)

// Change is what to add to a profile.
type Change struct {
	Values        config.Values
	APIVersions   []string
	OldKubernetes bool
}

// IsZero reports whether the change changes nothing.
func (c Change) IsZero() bool { return c.size() == 0 }

// Plus returns both changes in one. Where they disagree, other wins.
func (c Change) Plus(other Change) Change {
	apis := slices.Concat(c.APIVersions, other.APIVersions)
	slices.Sort(apis)
	return Change{
		Values:        c.Values.Merged(other.Values),
		APIVersions:   slices.Compact(apis),
		OldKubernetes: c.OldKubernetes || other.OldKubernetes,
	}
}

// String is the same for equal changes.
func (c Change) String() string {
	return fmt.Sprint(map[string]any(c.Values), c.APIVersions, c.OldKubernetes)
}

func (c Change) size() int {
	size := leaves(c.Values) + len(c.APIVersions)
	if c.OldKubernetes {
		size++
	}
	return size
}

func leaves(values map[string]any) (count int) {
	for _, value := range values {
		if inner, isMap := value.(map[string]any); isMap {
			count += leaves(inner)
		} else {
			count++
		}
	}
	return count
}

// Set returns the change that gives one value.
func Set(path []string, value any) Change {
	for _, key := range slices.Backward(path[1:]) {
		value = map[string]any{key: value}
	}
	return Change{Values: config.Values{path[0]: value}}
}

// mostWays bounds the proposals for one condition, each of which costs a render.
const mostWays = 6

func distinct(changes []Change) []Change {
	seen := map[string]bool{}
	changes = slices.DeleteFunc(changes, func(c Change) bool {
		key := c.String()
		repeats := seen[key]
		seen[key] = true
		return repeats
	})
	return changes[:min(len(changes), mostWays)]
}

func smallestFirst(changes []Change) []Change {
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(a.size(), b.size()) })
	return distinct(changes)
}
