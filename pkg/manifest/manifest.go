// Package manifest writes typed Kubernetes objects as people would: without the fields that only a server fills in.
package manifest

import (
	"bytes"
	"encoding/json"

	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/memo"
)

// Marshal returns object as YAML with sorted keys and no status.
func Marshal(object any) ([]byte, error) {
	data, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(data, &fields); err != nil {
		return nil, err
	}
	delete(fields, "status")
	data, err = json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	return FromJSON(data)
}

var asYAML = memo.Table[[]byte]{Limit: 1 << 20}

// FromJSON converts JSON to YAML with sorted keys. That is slow, and most objects are the same in every version.
func FromJSON(data []byte) ([]byte, error) {
	text, err := asYAML.Get(data, yaml.JSONToYAML)
	return bytes.Clone(text), err
}
