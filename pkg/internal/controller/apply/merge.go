package apply

import (
	"encoding/json"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/agones-operator/agones-olm/pkg/internal/controller/object"
)

// appliedAnnotation holds what was last applied to an object, so that a field which leaves the chart leaves the object
// even if Helm's history is lost.
const appliedAnnotation = "agones-olm/applied"

// A merger is a three-way merge of JSON: it gives live with every field of desired, and without those that only
// earlier has. Fields that others have added stay.
type merger func(earlier, desired, live []byte) ([]byte, error)

// mergersFor gives the ways to merge an object, gentlest first. Merging lists by their keys keeps what others have
// added to them, but cannot undo an edit of a key: a Service whose port was changed would get that port's name twice.
func mergersFor(o *object.Object) []merger {
	typed, err := scheme.Scheme.New(o.GroupVersionKind())
	if err != nil {
		return []merger{mergeReplacingLists}
	}

	byKeys := func(earlier, desired, live []byte) ([]byte, error) {
		keys, err := strategicpatch.NewPatchMetaFromStruct(typed)
		if err != nil {
			return nil, err
		}
		const overwrite = true
		patch, err := strategicpatch.CreateThreeWayMergePatch(earlier, desired, live, keys, overwrite)
		if err != nil {
			return nil, err
		}
		return strategicpatch.StrategicMergePatchUsingLookupPatchMeta(live, patch, keys)
	}
	return []merger{byKeys, mergeReplacingLists}
}

func mergeReplacingLists(earlier, desired, live []byte) ([]byte, error) {
	patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(earlier, desired, live)
	if err != nil {
		return nil, err
	}
	return jsonpatch.MergePatch(live, patch)
}

// merge takes out of live what any of the earlier forms had, because an interrupted revision may have applied any.
func (m merger) merge(earlier []*object.Object, desired, live *object.Object) (*object.Object, error) {
	desiredJSON, err := desired.MarshalJSON()
	if err != nil {
		return nil, err
	}
	merged, err := live.MarshalJSON()
	if err != nil {
		return nil, err
	}

	for _, form := range append([]*object.Object{lastApplied(live, desired)}, earlier...) {
		formJSON, err := form.MarshalJSON()
		if err != nil {
			return nil, err
		}
		merged, err = m(formJSON, desiredJSON, merged)
		if err != nil {
			return nil, err
		}
	}

	next := &object.Object{}
	return next, next.UnmarshalJSON(merged)
}

// lastApplied gives desired, and so removes nothing, if live has no note that can be read.
func lastApplied(live, desired *object.Object) *object.Object {
	applied := &object.Object{}
	if err := applied.UnmarshalJSON([]byte(live.GetAnnotations()[appliedAnnotation])); err != nil {
		return desired
	}
	return applied
}

// noted returns desired with a note of itself. The note needs only keys, so it leaves out a Secret's or ConfigMap's data.
func noted(desired *object.Object) *object.Object {
	outline := desired.DeepCopy()
	for _, field := range []string{"data", "binaryData"} {
		data, _ := outline.Object[field].(map[string]any)
		for key := range data {
			data[key] = ""
		}
	}
	note, _ := json.Marshal(outline.Object) // it was read from JSON

	// An object's annotations may have 256 KiB together. A larger object relies on Helm's history alone.
	const largestNote = 64 << 10
	if len(note) > largestNote {
		note = nil
	}
	withNote := desired.DeepCopy()
	object.Annotate(withNote, appliedAnnotation, string(note))
	return withNote
}

// sameContent compares two states of one object, apart from who wrote which field.
func sameContent(a, b *object.Object) bool {
	content := func(o *object.Object) string {
		stripped := o.DeepCopy()
		unstructured.RemoveNestedField(stripped.Object, "metadata", "managedFields")
		text, _ := stripped.MarshalJSON() // it was read from JSON
		return string(text)
	}
	return content(a) == content(b)
}
