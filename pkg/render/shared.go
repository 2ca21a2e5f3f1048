package render

import (
	"encoding/json"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// sharedKeys is the record of a shared Secret. It has the chart's own keys, so that one which leaves the values is not
// taken for a user's.
type sharedKeys struct {
	Added map[string]string `json:"added"`
	Own   []string          `json:"own"`
}

// keepAddedKeys takes the keys that users added to a shared Secret into the release, so that they outlive its deletion.
func (r *renderer) keepAddedKeys(objects []Object) ([]Object, error) {
	for i, o := range objects {
		if o.GetKind() != "Secret" || !slices.Contains(r.Settings.SharedSecrets, o.GetName()) {
			continue
		}

		live, err := r.lookups.get(r.ctx, Query{"v1", "Secret", r.in.Release.Namespace, o.GetName()})
		if err != nil {
			return nil, err
		}
		recordKey := o.GetName() + recordSuffix

		data := secretData(o.Object)
		record := sharedKeys{Added: map[string]string{}, Own: append([]string{}, slices.Sorted(maps.Keys(data))...)}
		for key, value := range addedKeys(live, r.in.State[recordKey]) {
			if slices.Contains(record.Own, key) || value == "" {
				continue
			}
			// The release can delete only a key that it has had. So one with nothing left is emptied now, and goes next.
			data[key] = encode64(r.Settings.withoutPackaged(decode64(value)))
			if data[key] != "" {
				record.Added[key] = data[key]
			}
		}
		r.state[recordKey] = asJSON(record)
		objects[i] = withData(o, data)
	}
	return objects, nil
}

// addedKeys returns the data of a live Secret that was not the chart's at the last render, or before.
func addedKeys(live map[string]any, record string) map[string]string {
	var before sharedKeys
	hasRecord := json.Unmarshal([]byte(record), &before) == nil
	if len(live) == 0 {
		return before.Added
	}
	data := secretData(live)
	if !hasRecord {
		return data
	}

	// The record is stored before the Secret is written. In between, only the Secret's own note says which keys were ours.
	var applied struct{ Data map[string]string }
	note, _, _ := unstructured.NestedString(live, "metadata", "annotations", AppliedAnnotation)
	_ = json.Unmarshal([]byte(note), &applied) // it has none until the operator has written it

	maps.DeleteFunc(data, func(key, _ string) bool {
		_, wasApplied := applied.Data[key]
		_, wasAdded := before.Added[key]
		return slices.Contains(before.Own, key) || wasApplied && !wasAdded
	})
	return data
}
