// Package ordered replaces the template functions keys and values, whose order in Helm is random and would make revisions.
// The tool's own renders use it too, so that they show what the controller will render.
package ordered

import (
	"maps"
	"slices"
)

// Keys lists the keys of one dict after another, each dict's in order.
func Keys(dicts ...map[string]any) []string {
	keys := []string{}
	for _, dict := range dicts {
		keys = append(keys, slices.Sorted(maps.Keys(dict))...)
	}
	return keys
}

// Values lists a dict's values in the order of their keys.
func Values(dict map[string]any) []any {
	values := []any{}
	for _, key := range Keys(dict) {
		values = append(values, dict[key])
	}
	return values
}
