package apply

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

// Secret is the kind of Secrets.
var Secret = corev1.SchemeGroupVersion.WithKind("Secret")

// Parse reads a manifest's objects, in order. One that is namespaced and names no namespace gets the given one.
func Parse(manifest, namespace string, mapper meta.RESTMapper) ([]*Object, error) {
	objects, err := decode(manifest)
	if err != nil {
		return nil, err
	}

	for _, o := range objects {
		dropNulls(o.Object)
		// The cluster fills these in, and would undo whatever the chart sets.
		if IsAggregated(o) {
			delete(o.Object, "rules")
		}
		if err := errors.Join(checkMetadata(o), place(o, namespace, mapper), foldStringData(o)); err != nil {
			return nil, fmt.Errorf("%s: %w", RefOf(o), err)
		}
	}
	return objects, nil
}

// IsAggregated reports whether o is a ClusterRole that takes its rules from others.
func IsAggregated(o *Object) bool {
	return o.GetKind() == "ClusterRole" && o.Object["aggregationRule"] != nil
}

func decode(manifest string) ([]*Object, error) {
	const sniffed = 64
	decoder := utilyaml.NewYAMLOrJSONDecoder(strings.NewReader(manifest), sniffed)

	var objects []*Object
	for {
		var document runtime.RawExtension
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		if err != nil {
			return nil, err
		}
		if len(document.Raw) == 0 {
			continue
		}

		// The decoder's own error quotes the document, which may be a Secret.
		decoded, err := runtime.Decode(unstructured.UnstructuredJSONScheme, document.Raw)
		if err != nil {
			return nil, errors.New("the chart renders a document that is not an object with a kind")
		}
		objects = append(objects, flatten(decoded)...)
	}
}

func flatten(decoded runtime.Object) []*Object {
	list, isList := decoded.(*unstructured.UnstructuredList)
	if !isList {
		return []*Object{decoded.(*Object)}
	}

	var items []*Object
	for i := range list.Items {
		items = append(items, &list.Items[i])
	}
	return items
}

// dropNulls removes the keys that a template left without a value. A merge would take each for an order to delete
// what others have put there, such as the annotation of "kubectl rollout restart".
func dropNulls(value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, child := range value {
			if child == nil {
				delete(value, key)
			}
			dropNulls(child)
		}
	case []any:
		for _, child := range value {
			dropNulls(child)
		}
	}
}

// checkMetadata refuses a label or an annotation that is not text. Marking the object would drop them all in silence.
func checkMetadata(o *Object) error {
	return runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &metav1.PartialObjectMetadata{})
}

func place(o *Object, namespace string, mapper meta.RESTMapper) error {
	namespaced, err := apiutil.IsGVKNamespaced(o.GroupVersionKind(), mapper)
	// An earlier revision may use an API that has gone since. For a new one, the dry run names the missing kind.
	if meta.IsNoMatchError(err) {
		namespaced, err = true, nil
	}

	switch {
	case err != nil:
		return err
	case !namespaced:
		o.SetNamespace("")
	case o.GetNamespace() == "":
		o.SetNamespace(namespace)
	}
	return nil
}

// foldStringData writes a Secret as the server will store it, so that the two can be compared.
func foldStringData(o *Object) error {
	if o.GroupVersionKind() != Secret {
		return nil
	}
	texts, _, err := unstructured.NestedStringMap(o.Object, "stringData")
	if err != nil {
		return errors.New("stringData must hold only text")
	}

	delete(o.Object, "stringData")
	for key, text := range texts {
		if err := unstructured.SetNestedField(o.Object, base64.StdEncoding.EncodeToString([]byte(text)), "data", key); err != nil {
			return errors.New("data must be a mapping")
		}
	}
	return nil
}
