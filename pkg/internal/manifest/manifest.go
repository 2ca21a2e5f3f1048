// Package manifest writes typed Kubernetes objects as people would: without the fields that only a server fills in.
package manifest

import (
	"encoding/json"

	"sigs.k8s.io/yaml"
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
	return yaml.Marshal(fields)
}
