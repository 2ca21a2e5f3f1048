package reconciler

import (
	"bytes"
	"encoding/json"
	"slices"

	release "helm.sh/helm/v4/pkg/release/v1"

	"github.com/agones-operator/agones-olm/pkg/internal/controller/history"
	"github.com/agones-operator/agones-olm/pkg/internal/controller/hook"
	"github.com/agones-operator/agones-olm/pkg/internal/controller/object"
)

// target is a revision's objects, marked as the release's.
type target struct {
	objects []*object.Object
	hooks   hook.Hooks
}

func (i *installation) parse(manifest string, hooks []*release.Hook) (target, error) {
	mapper := i.cluster.RESTMapper()
	objects, err := object.Parse(manifest, i.owner.Release.Namespace, mapper)
	if err != nil {
		return target{}, err
	}
	for _, o := range objects {
		i.owner.Mark(o)
	}

	parsedHooks, err := hook.Parse(hooks, i.owner, mapper)
	return target{objects: objects, hooks: parsedHooks}, err
}

func (t target) all() []*object.Object { return slices.Concat(t.objects, t.hooks.Objects()) }

func (t target) refs() []object.Ref { return union(object.RefsOf(t.all())) }

// legacy is what the revisions so far may have left in the cluster.
type legacy struct {
	refs []object.Ref
	// forms has each object as every live revision rendered it.
	forms map[object.Ref][]*object.Object
}

func (i *installation) legacyOf(res *resource, past history.History) (legacy, error) {
	found := legacy{refs: res.status.Inventory, forms: map[object.Ref][]*object.Object{}}
	for _, revision := range past.Live() {
		earlier, err := i.parse(revision.Manifest, revision.Hooks)
		if err != nil {
			return legacy{}, err
		}

		found.refs = union(found.refs, earlier.refs())
		for _, o := range earlier.objects {
			ref := object.RefOf(o)
			found.forms[ref] = append(found.forms[ref], o)
		}
	}
	return found, nil
}

// sameValues compares through JSON, because Helm's storage turns every integer into a float.
func sameValues(a, b map[string]any) bool {
	aJSON, _ := json.Marshal(a) // both were read from JSON
	bJSON, _ := json.Marshal(b)
	return bytes.Equal(aJSON, bJSON)
}
