// Package patch changes rendered objects as Kustomize's patches do.
package patch

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"
)

// Patch is a strategic merge patch, or a list of JSON patch operations, in YAML or JSON.
type Patch struct {
	Patch string `json:"patch"`
	// Target may be left out of a strategic merge patch that has its object's kind and name.
	Target Target `json:"target"`
}

// Target selects objects. Each field but the selectors is a regular expression, which must match as a whole.
type Target struct {
	Group              string `json:"group,omitempty"`
	Version            string `json:"version,omitempty"`
	Kind               string `json:"kind,omitempty"`
	Name               string `json:"name,omitempty"`
	Namespace          string `json:"namespace,omitempty"`
	LabelSelector      string `json:"labelSelector,omitempty"`
	AnnotationSelector string `json:"annotationSelector,omitempty"`
}

// Apply returns objects with a changed copy in the place of each that the patch matches, or nil where it deletes one.
// An object that names no namespace counts as in the given one.
func (p Patch) Apply(objects []*unstructured.Unstructured, namespace string) ([]*unstructured.Unstructured, error) {
	edit, target, err := p.parse()
	if err != nil {
		return nil, err
	}

	patched, isMatched := make([]*unstructured.Unstructured, len(objects)), false
	for i, o := range objects {
		matches, err := target.matches(o, namespace)
		if err != nil {
			return nil, fmt.Errorf("its target: %w", err)
		}
		patched[i], isMatched = o, isMatched || matches
		if !matches {
			continue
		}
		patched[i], err = change(o, edit)
		if err != nil {
			return nil, fmt.Errorf("%s %s: %w", o.GetKind(), o.GetName(), err)
		}
	}

	if !isMatched {
		text, _ := json.Marshal(target) // it holds only text
		return nil, fmt.Errorf("the chart renders nothing that matches %s", text)
	}
	return patched, nil
}

// edit takes an object's JSON to the patched one's, or to nothing.
type edit func(o *unstructured.Unstructured, text []byte) ([]byte, error)

func (p Patch) parse() (edit, Target, error) {
	text, err := yaml.YAMLToJSONStrict([]byte(p.Patch))
	if err != nil {
		return nil, Target{}, err
	}
	if bytes.HasPrefix(text, []byte("[")) {
		operations, err := jsonpatch.DecodePatch(text)
		if err == nil && p.Target == (Target{}) {
			err = errors.New("a JSON patch needs a target")
		}
		return func(_ *unstructured.Unstructured, text []byte) ([]byte, error) { return operations.Apply(text) }, p.Target, err
	}

	partial := &unstructured.Unstructured{}
	if json.Unmarshal(text, &partial.Object) != nil || len(partial.Object) == 0 {
		return nil, Target{}, errors.New("it is neither part of an object nor a list of operations")
	}
	target := p.Target
	if target == (Target{}) {
		if partial.GetKind() == "" || partial.GetName() == "" {
			return nil, Target{}, errors.New("it needs a target, or its object's kind and metadata.name")
		}
		target = Target{Kind: partial.GetKind(), Name: regexp.QuoteMeta(partial.GetName()), Namespace: partial.GetNamespace()}
	}
	return merging(partial), target, nil
}

// merging replaces the lists of a kind that is not built in, since nothing says what their keys are.
func merging(partial *unstructured.Unstructured) edit {
	for _, identity := range [][]string{{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"}} {
		unstructured.RemoveNestedField(partial.Object, identity...)
	}
	changes, _ := json.Marshal(partial.Object) // it was read from JSON

	return func(o *unstructured.Unstructured, text []byte) ([]byte, error) {
		if partial.Object["$patch"] == "delete" {
			return nil, nil
		}
		if typed, err := scheme.Scheme.New(o.GroupVersionKind()); err == nil {
			return strategicpatch.StrategicMergePatch(text, changes, typed)
		}
		return jsonpatch.MergePatch(text, changes)
	}
}

func change(o *unstructured.Unstructured, edit edit) (*unstructured.Unstructured, error) {
	text, err := o.MarshalJSON()
	if err == nil {
		text, err = edit(o, text)
	}
	if err != nil || text == nil {
		return nil, err
	}

	patched := &unstructured.Unstructured{}
	err = json.Unmarshal(text, &patched.Object)
	if err != nil || patched.GroupVersionKind() != o.GroupVersionKind() || patched.GetName() != o.GetName() || patched.GetNamespace() != o.GetNamespace() {
		return nil, errors.New("a patch may not change an object's kind, name or namespace")
	}
	return patched, nil
}

func (t Target) matches(o *unstructured.Unstructured, namespace string) (bool, error) {
	if o == nil {
		return false, nil
	}

	kind, all := o.GroupVersionKind(), true
	for _, field := range [][2]string{
		{t.Group, kind.Group}, {t.Version, kind.Version}, {t.Kind, kind.Kind}, {t.Name, o.GetName()}, {t.Namespace, cmp.Or(o.GetNamespace(), namespace)},
	} {
		matches, err := regexp.MatchString("^(?:"+cmp.Or(field[0], ".*")+")$", field[1])
		if err != nil {
			return false, err
		}
		all = all && matches
	}

	byLabel, labelErr := labels.Parse(t.LabelSelector)
	byAnnotation, annotationErr := labels.Parse(t.AnnotationSelector)
	if err := errors.Join(labelErr, annotationErr); err != nil {
		return false, err
	}
	return all && byLabel.Matches(labels.Set(o.GetLabels())) && byAnnotation.Matches(labels.Set(o.GetAnnotations())), nil
}
