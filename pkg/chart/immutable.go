package chart

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/agones-operator/agones-olm/pkg/render"
)

// immutableFields has, by kind, the fields that the API server lets nobody change, each with its default. A workload's
// selector has a rule of its own, and the controller replaces a binding whose role has changed.
var immutableFields = map[string]map[string]any{
	"StatefulSet.apps": {"spec.volumeClaimTemplates": nil, "spec.serviceName": "", "spec.podManagementPolicy": "OrderedReady"},
	"Job.batch":        {"spec.template": nil, "spec.completionMode": "NonIndexed"},
	"Service":          {"spec.clusterIP": ""},
	"Secret":           {"type": "Opaque"},
	"ConfigMap":        {"data": nil, "binaryData": nil},

	"PersistentVolumeClaim":           {"spec.accessModes": nil, "spec.storageClassName": nil, "spec.volumeMode": "Filesystem"},
	"PriorityClass.scheduling.k8s.io": {"value": nil, "preemptionPolicy": "PreemptLowerPriority"},
	"StorageClass.storage.k8s.io":     {"provisioner": nil, "parameters": nil, "reclaimPolicy": "Delete", "volumeBindingMode": "Immediate"},
	"CSIDriver.storage.k8s.io":        {"spec.attachRequired": true, "spec.volumeLifecycleModes": []any{"Persistent"}},
	"IngressClass.networking.k8s.io":  {"spec.controller": nil},
	"RuntimeClass.node.k8s.io":        {"handler": nil},
}

// immutablesOf returns a digest of each field of an object that an upgrade could not change.
func immutablesOf(o render.Object) map[string]string {
	_, expires, _ := unstructured.NestedFieldNoCopy(o.Object, "spec", "ttlSecondsAfterFinished")
	isMutableMap := o.GetKind() == "ConfigMap" && o.Object["immutable"] != true
	fields := immutableFields[o.GroupVersionKind().GroupKind().String()]
	if fields == nil || o.Hook() != "" || expires || isMutableMap {
		return nil
	}

	digests := map[string]string{}
	for path, unset := range fields {
		value, _, _ := unstructured.NestedFieldNoCopy(o.Object, strings.Split(path, ".")...)
		if value == nil || value == "" {
			value = unset
		}
		text, _ := json.Marshal(withoutEmpty(value)) // it was read from JSON
		digests[path] = fmt.Sprintf("%.6x", sha256.Sum256(text))
	}
	return digests
}

// withoutEmpty drops what the API server takes for the same whether it is written or not.
func withoutEmpty(value any) any {
	switch value := value.(type) {
	case map[string]any:
		kept := map[string]any{}
		for key, child := range value {
			if left := withoutEmpty(child); left != nil {
				kept[key] = left
			}
		}
		// A claim's template may or may not say what it is.
		if kept["kind"] == "PersistentVolumeClaim" {
			delete(kept, "kind")
			delete(kept, "apiVersion")
		}
		if len(kept) == 0 {
			return nil
		}
		return kept
	case []any:
		var kept []any
		for _, item := range value {
			kept = append(kept, withoutEmpty(item))
		}
		if kept == nil {
			return nil
		}
		return kept
	}
	return value
}
