//go:build real

package parity

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// marks are the labels and annotations by which Helm, the operator and Kubernetes keep track of an object.
var marks = regexp.MustCompile(`^(app\.kubernetes\.io/managed-by|(batch\.kubernetes\.io/)?(controller-uid|job-name)|` +
	`(meta\.helm\.sh|agones-olm|operator-sdk|helm\.sdk\.operatorframework\.io|deployment\.kubernetes\.io)/.*)$`)

// assignedFields get a value from the API server that no two objects share.
var assignedFields = map[string][][]string{
	"Service": {{"spec", "clusterIP"}, {"spec", "clusterIPs"}},
	"Job":     {{"spec", "selector"}},
}

// masks hide what differs between any two installs, and keep its shape.
type masks struct {
	volatile []string
	names    *strings.Replacer
	// secrets numbers the values of Secrets, so that equal ones still show as equal.
	secrets map[string]int
}

func newMasks(volatile []string, aliases map[string]string) masks {
	var pairs []string
	for name, alias := range aliases {
		pairs = append(pairs, name, alias)
	}
	return masks{volatile: volatile, names: strings.NewReplacer(pairs...), secrets: map[string]int{}}
}

func (m masks) content(live *unstructured.Unstructured) map[string]any {
	content := live.DeepCopy().Object
	delete(content, "status")
	metadata := content["metadata"].(map[string]any)
	maps.DeleteFunc(metadata, func(key string, _ any) bool { return key != "labels" && key != "annotations" })
	for _, path := range assignedFields[live.GetKind()] {
		unstructured.RemoveNestedField(content, path...)
	}

	switch live.GetKind() {
	case "CustomResourceDefinition", "PriorityClass":
		// These come from crds/, and outlive the release. Helm needs no annotation for that.
		unstructured.RemoveNestedField(metadata, "annotations", "helm.sh/resource-policy")
	case "Deployment", "StatefulSet":
		content["rollouts"] = rolloutsOf(live)
	case "Secret":
		content["data"] = m.describeSecret(secretData(live))
	}
	m.hide(content)
	return content
}

// hide works at every depth, for the sake of pod templates.
func (m masks) hide(fields map[string]any) {
	for key, value := range fields {
		switch nested, isMap := value.(map[string]any); {
		case marks.MatchString(key):
			delete(fields, key)
		case slices.Contains(m.volatile, key):
			fields[key] = "volatile"
		case isMap:
			m.hide(nested)
			if len(nested) == 0 {
				delete(fields, key)
			}
		}
	}
}

func (m masks) describeSecret(data map[string]string) map[string]any {
	described := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(data)) {
		value := data[key]
		if m.secrets[value] == 0 {
			m.secrets[value] = len(m.secrets) + 1
		}

		shape := fmt.Sprint(len(value), " bytes")
		if block, _ := pem.Decode([]byte(value)); block != nil {
			shape = block.Type
		}
		described[key] = fmt.Sprintf("value %d, %s", m.secrets[value], shape)
	}
	return described
}

// secretData is empty for any other kind.
func secretData(object *unstructured.Unstructured) map[string]string {
	if object.GetKind() != "Secret" {
		return nil
	}
	data, _, _ := unstructured.NestedStringMap(object.Object, "data")
	for key, encoded := range data {
		value, _ := base64.StdEncoding.DecodeString(encoded) // the API server has encoded it
		data[key] = string(value)
	}
	return data
}

// rolloutsOf counts the pod templates that a workload has had.
func rolloutsOf(workload *unstructured.Unstructured) string {
	if workload.GetKind() == "StatefulSet" {
		return fmt.Sprint(workload.GetGeneration())
	}
	return workload.GetAnnotations()["deployment.kubernetes.io/revision"]
}
