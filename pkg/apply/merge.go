package apply

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"
)

// merger is a three-way merge: it gives the live object with every field of the desired one, and without those that only
// an earlier form had. What others have added stays. Merging its result again changes nothing.
//
// It follows the rules of kubectl's strategic merge, and takes the keys of lists from the same tags. That library itself
// loses items, or never settles, where a list repeats a key, as real charts' lists of variables and ports do.
type merger struct {
	// tags is nil for a kind or a field that is not built in. All its lists are then replaced.
	tags strategicpatch.LookupPatchMeta
	// field is the name of the value in hand, and parent that of the dict which holds it.
	parent, field string
	patch         strategicpatch.PatchMeta
}

// mergersFor gives the ways to merge an object, gentlest first. Merging lists by their keys keeps what others have
// added to them, but cannot undo an edit of a key: a Service whose port was changed would get that port's name twice.
func mergersFor(o *Object) []merger {
	typed, err := scheme.Scheme.New(o.GroupVersionKind())
	if err != nil {
		return []merger{{}}
	}
	return []merger{{tags: strategicpatch.PatchMetaFromStruct{T: reflect.TypeOf(typed).Elem()}, field: o.GetKind()}, {}}
}

// merge takes out of live what any of the earlier forms had, because an interrupted revision may have applied any.
func (m merger) merge(earlier []*Object, desired, live *Object) *Object {
	forms := []any{lastApplied(live).Object}
	for _, form := range earlier {
		forms = append(forms, form.Object)
	}
	merged := &Object{Object: m.mergeDict(forms, desired.Object, live.Object)}
	return merged.DeepCopy()
}

func (m merger) child(field string, value any) merger {
	child := merger{parent: m.field, field: field}
	if m.tags == nil {
		return child
	}

	lookup := m.tags.LookupPatchMetadataForStruct
	if _, isList := value.([]any); isList {
		lookup = m.tags.LookupPatchMetadataForSlice
	}
	if tags, patch, err := lookup(field); err == nil {
		child.tags, child.patch = tags, patch
	}
	return child
}

func (m merger) mergeValue(earlier []any, desired, live any) any {
	switch desired := desired.(type) {
	case map[string]any:
		if live, isDict := live.(map[string]any); isDict {
			return m.mergeDict(earlier, desired, live)
		}
	case []any:
		if live, isList := live.([]any); isList && m.isMergedByItem() {
			return m.mergeList(earlier, desired, live)
		}
	}
	return desired
}

func (m merger) mergeDict(earlier []any, desired, live map[string]any) map[string]any {
	merged := maps.Clone(live)
	for field, value := range live {
		before := fieldOf(earlier, field)
		if _, isDesired := desired[field]; isDesired || len(before) == 0 {
			continue
		}
		delete(merged, field)
		if others := m.child(field, value).withoutOurs(before, value); others != nil {
			merged[field] = others
		}
	}
	for field, value := range desired {
		merged[field] = m.child(field, value).mergeValue(fieldOf(earlier, field), value, live[field])
	}

	// Such a dict is a choice, like a Deployment's strategy: what the server filled in for the old choice must go.
	if m.has("retainKeys") && !reflect.DeepEqual(merged, live) {
		maps.DeleteFunc(merged, func(field string, _ any) bool { return desired[field] == nil })
	}
	return merged
}

// withoutOurs returns what others have added to a field that the chart no longer sets, or nil.
func (m merger) withoutOurs(earlier []any, live any) any {
	switch live := live.(type) {
	case map[string]any:
		if left := m.mergeDict(earlier, nil, live); len(left) > 0 && slices.Contains([]string{"annotations", "labels"}, m.field) {
			return left
		}
	case []any:
		if left := m.mergeList(earlier, nil, live); len(left) > 0 && m.isMergedByItem() {
			return left
		}
	}
	return nil
}

func fieldOf(dicts []any, field string) []any {
	var values []any
	for _, each := range dicts {
		dict, _ := each.(map[string]any)
		if value, found := dict[field]; found {
			values = append(values, value)
		}
	}
	return values
}

func (m merger) has(strategy string) bool {
	return slices.Contains(m.patch.GetPatchStrategies(), strategy)
}

// sharedLists have no key in Kubernetes's own tags, but platforms add to them: OpenShift a pull secret or an address,
// and AKS an exception for its own namespaces. Replacing such a list would start a fight.
var sharedLists = []string{
	"ServiceAccount.imagePullSecrets", "spec.externalIPs", "namespaceSelector.matchExpressions", "objectSelector.matchExpressions",
}

func (m merger) isMergedByItem() bool {
	return m.has("merge") || m.tags != nil && slices.Contains(sharedLists, m.parent+"."+m.field)
}

// keyOf tells an item of a list from the others.
func (m merger) keyOf(item any) string {
	identity := item
	if fields, isDict := item.(map[string]any); isDict && m.patch.GetPatchMergeKey() != "" {
		identity = fields[m.patch.GetPatchMergeKey()]
		if protocol := fields["protocol"]; m.field == "ports" && protocol != nil && protocol != "TCP" {
			identity = []any{identity, protocol}
		}
	}
	key, _ := json.Marshal(identity) // it was read from JSON
	return string(key)
}

// byKey lists the items under each key.
func (m merger) byKey(items []any) map[string][]any {
	keyed := map[string][]any{}
	for _, item := range items {
		keyed[m.keyOf(item)] = append(keyed[m.keyOf(item)], item)
	}
	return keyed
}

// mergeList gives the desired items in their order. An item that others added stays behind the one that it follows.
func (m merger) mergeList(earlier, desired, live []any) []any {
	var earlierItems []any
	for _, form := range earlier {
		items, _ := form.([]any)
		earlierItems = append(earlierItems, items...)
	}
	was, wanted, is := m.byKey(earlierItems), m.byKey(desired), m.byKey(live)

	// The items of a repeated key are told apart by their place.
	type place struct {
		key string
		nth int
	}
	others := map[place][]any{}
	var last place
	seen := map[string]int{}
	for _, item := range live {
		key := m.keyOf(item)
		switch {
		case seen[key] < len(wanted[key]):
			last = place{key, seen[key]}
			seen[key]++
		case wanted[key] == nil && was[key] == nil:
			others[last] = append(others[last], item)
		}
	}

	merged := append([]any{}, others[place{}]...)
	clear(seen)
	for _, item := range desired {
		key := m.keyOf(item)
		if len(wanted[key]) == 1 && len(is[key]) == 1 {
			item = m.mergeValue(was[key], item, is[key][0])
		}
		merged = append(append(merged, item), others[place{key, seen[key]}]...)
		seen[key]++
	}
	return merged
}
