package apply

import (
	"encoding/json"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/agones-operator/agones-olm/pkg/render"
)

// appliedAnnotation holds what was last applied to an object, so that a field which leaves the chart leaves the object
// even if Helm's history is lost.
const appliedAnnotation = render.AppliedAnnotation

// lastApplied gives an empty object, and so removes nothing, if live has no note that can be read.
func lastApplied(live *Object) *Object {
	applied := &Object{}
	if err := applied.UnmarshalJSON([]byte(live.GetAnnotations()[appliedAnnotation])); err != nil {
		return &Object{}
	}
	return applied
}

// noted returns desired with a note of itself. The note needs only keys, so it leaves out a Secret's or ConfigMap's data.
func noted(desired *Object) *Object {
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
	Annotate(withNote, appliedAnnotation, string(note))
	return withNote
}

// sameContent compares two states of one object, apart from who wrote which field.
func sameContent(a, b *Object) bool {
	content := func(o *Object) string {
		stripped := o.DeepCopy()
		unstructured.RemoveNestedField(stripped.Object, "metadata", "managedFields")
		text, _ := stripped.MarshalJSON() // it was read from JSON
		return string(text)
	}
	return content(a) == content(b)
}
