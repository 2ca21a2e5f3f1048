package controller

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	release "helm.sh/helm/v4/pkg/release/v1"

	"github.com/agones-operator/agones-olm/pkg/apply"
)

// target is a revision's objects, marked as the release's.
type target struct {
	objects []*apply.Object
	hooks   apply.Hooks
}

func (i *installation) parse(manifest string, hooks []*release.Hook) (target, error) {
	mapper := i.cluster.RESTMapper()
	objects, err := apply.Parse(manifest, i.owner.Release.Namespace, mapper)
	if err != nil {
		return target{}, err
	}
	for _, o := range objects {
		i.owner.Mark(o)
	}

	parsedHooks, err := apply.ParseHooks(hooks, i.owner, mapper)
	return target{objects: objects, hooks: parsedHooks}, err
}

func (t target) all() []*apply.Object { return slices.Concat(t.objects, t.hooks.Objects()) }

func (t target) refs() []apply.Ref { return union(apply.RefsOf(t.all())) }

// inventory is what the revisions so far may have left in the cluster.
type inventory struct {
	refs []apply.Ref
	// forms has each object as every live revision rendered it.
	forms map[apply.Ref][]*apply.Object
}

func (v inventory) addForms(rendered target) {
	for _, o := range rendered.all() {
		ref := apply.RefOf(o)
		v.forms[ref] = append(v.forms[ref], o)
	}
}

// objects returns every form of every object.
func (v inventory) objects() []*apply.Object {
	return slices.Concat(slices.Collect(maps.Values(v.forms))...)
}

func (i *installation) inventoryOf(res *resource, past history) (inventory, error) {
	found := inventory{refs: res.status.Inventory, forms: map[apply.Ref][]*apply.Object{}}
	for _, revision := range past.Live() {
		earlier, err := i.parse(revision.Manifest, revision.Hooks)
		if err != nil {
			return inventory{}, err
		}

		found.refs = union(found.refs, earlier.refs())
		found.addForms(earlier)
	}
	return found, nil
}

// sameValues compares through JSON, because Helm's storage turns every integer into a float.
func sameValues(a, b map[string]any) bool {
	aJSON, _ := json.Marshal(a) // both were read from JSON
	bJSON, _ := json.Marshal(b)
	return bytes.Equal(aJSON, bJSON)
}
