package render

import (
	"errors"
	"fmt"
	"iter"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"
)

const (
	// AppliedAnnotation is where the controller notes on an object what it last applied.
	AppliedAnnotation = "agones-olm/applied"
	// FromCRDsAnnotation is on an object that upstream has in crds/. Helm makes such an object without its marks.
	FromCRDsAnnotation = "agones-olm/from-crds"
)

// Object is one rendered object. Renders share it, so nobody may change it.
type Object struct {
	*unstructured.Unstructured
	// Template is its path under templates/ or, in a subchart, from the chart's root. The StateSecret has none.
	Template string
	// Document is the text that the template wrote for it.
	Document string
	// isAsWritten says that Document holds this object, as it is, and no other.
	isAsWritten bool
}

// Hook is the value of the annotation helm.sh/hook.
func (o Object) Hook() string {
	events, _, _ := unstructured.NestedString(o.Object, "metadata", "annotations", "helm.sh/hook")
	return events
}

// AsStored returns o as the API server would give it back, where a Secret has no stringData.
func (o Object) AsStored() Object {
	if o.GetKind() != "Secret" || o.Object["stringData"] == nil {
		return o
	}
	return withData(o, secretData(o.Object))
}

// with returns o with other content.
func (o Object) with(content map[string]any) Object {
	o.Unstructured, o.isAsWritten = &unstructured.Unstructured{Object: content}, false
	return o
}

// Documents holds the objects of each YAML document that has been parsed.
type Documents map[string][]*unstructured.Unstructured

// Parse returns the objects in what a template has written.
func (d Documents) Parse(template, text string) ([]Object, error) {
	var objects []Object
	for document := range SplitDocuments(text) {
		parsed, isKnown := d[document]
		if !isKnown {
			var err error
			parsed, err = parseDocument(document)
			if err != nil {
				return nil, err
			}
			d[document] = parsed
		}

		for _, content := range parsed {
			objects = append(objects, Object{Unstructured: content, Template: template, Document: document, isAsWritten: len(parsed) == 1})
		}
	}
	return objects, nil
}

// SplitDocuments splits rendered text where Helm does: at each "---" that begins a line.
func SplitDocuments(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		rest := strings.TrimPrefix(strings.TrimLeft(text, " \t\r\n"), "---")
		for rest != "" {
			document, after, isCut := strings.Cut(rest, "\n---")
			if isCut {
				document = rest[:len(document)+1]
			}
			rest = after

			document = strings.TrimLeft(document, " \t\r\n")
			if document != "" && !yield(document) {
				return
			}
		}
	}
}

// parseDocument returns a document's one object, none if it has only comments, or the items of a list.
// Its errors quote nothing, since the document may be a Secret.
func parseDocument(document string) ([]*unstructured.Unstructured, error) {
	// Helm ends each document with a line break of its own, which is part of a "|+" block.
	text, err := yaml.YAMLToJSON([]byte(document + "\n"))
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), ", value: ")
		return nil, fmt.Errorf("it renders YAML that does not parse: %s", reason)
	}
	var content map[string]any
	if utiljson.Unmarshal(text, &content) != nil {
		return nil, errors.New("it renders a document that is not an object")
	}
	if len(content) == 0 {
		return nil, nil
	}

	items := []any{content}
	if listed, isList := content["items"]; isList {
		items, _ = listed.([]any)
	}

	var objects []*unstructured.Unstructured
	for _, item := range items {
		o := &unstructured.Unstructured{Object: asDict(item)}
		if o.GetAPIVersion() == "" || o.GetKind() == "" || o.GetName() == "" {
			return nil, fmt.Errorf("an object of kind %q lacks apiVersion, kind or metadata.name", o.GetKind())
		}
		objects = append(objects, o)
	}
	return objects, nil
}

// secretData returns the data of a Secret as the API server stores it, in base64. A ConfigMap's stays as it is.
func secretData(secret map[string]any) map[string]string {
	data := map[string]string{}
	for key, value := range asDict(secret["data"]) {
		data[key], _ = value.(string)
	}
	for key, value := range asDict(secret["stringData"]) {
		text, _ := value.(string)
		data[key] = encode64(text)
	}
	return data
}
