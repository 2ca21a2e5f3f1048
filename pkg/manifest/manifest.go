// Package manifest writes typed Kubernetes objects as people would: without the fields that only a server fills in.
package manifest

import (
	"go.yaml.in/yaml/v2"
	"k8s.io/apimachinery/pkg/util/json"
)

// Marshal returns object as kubectl would write it, with sorted keys, but with no status.
func Marshal(object any) ([]byte, error) {
	data, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	var fields map[string]any
	if err := json.Unmarshal(data, &fields); err != nil {
		return nil, err
	}
	delete(fields, "status")
	return yaml.Marshal(fields)
}
