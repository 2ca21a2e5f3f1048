package check

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/agones-operator/agones-olm/pkg/internal/yamldoc"
)

const (
	examplesKey  = "alm-examples"
	examplesPath = "metadata.annotations." + examplesKey
)

// example is one custom resource of the CSV's alm-examples.
type example struct {
	unstructured.Unstructured
	// inner has the example's own lines, which follow start line for line if the annotation is a literal block.
	inner   document
	start   place
	literal bool
}

func (e example) String() string {
	return strings.TrimSpace(fmt.Sprintf("example %s %s", e.GetKind(), e.GetName()))
}

func (e example) at(format string, args ...any) place {
	if !e.literal {
		return e.start
	}
	return place{e.start.file, e.start.line + e.inner.at(format, args...).line}
}

// section returns the example's spec or status. It is nil if absent, and not ok if it is no object.
func (e example) section(name string) (fields map[string]any, ok bool) {
	fields, ok = e.Object[name].(map[string]any)
	return fields, ok || e.Object[name] == nil
}

func (b *bundle) parseExamples() ([]example, error) {
	text := b.csv.Annotations[examplesKey]
	if text == "" {
		return nil, nil
	}
	node := yamldoc.Get(b.csvFile.root, "metadata", "annotations", examplesKey)
	start, literal := b.at(examplesPath), node != nil && node.Style&yaml.LiteralStyle != 0
	// The list goes through our reader first, for its limits and its lines.
	root, err := yamldoc.ParseOne([]byte(`{"":` + text + "}"))
	var objects []unstructured.Unstructured
	if yamldoc.IsLimit(err) {
		return nil, &yamldoc.Error{Line: start.line, Reason: examplesKey + ": " + start.failure(err).Message}
	}
	if err := json.Unmarshal([]byte(text), &objects); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && literal {
			start.line += 1 + strings.Count(strings.TrimSpace(text[:syntax.Offset]), "\n")
		}
		return nil, &yamldoc.Error{Line: start.line, Reason: fmt.Sprintf("%s is not a JSON list of objects: %v", examplesKey, err)}
	}
	examples, list := make([]example, len(objects)), yamldoc.Get(root, "")
	for i, object := range objects {
		examples[i] = example{Unstructured: object, start: start, literal: literal}
		if list != nil && i < len(list.Content) {
			examples[i].inner.root = list.Content[i]
		}
	}
	return examples, nil
}

// ownedEntry finds an example's API in the CSV as scorecard does: by kind and version, whatever the group.
func (b *bundle) ownedEntry(e example) (int, *v1alpha1.CRDDescription) {
	for i, owned := range b.csv.Spec.CustomResourceDefinitions.Owned {
		if owned.Kind == e.GetKind() && owned.Version == e.GroupVersionKind().Version {
			return i, &owned
		}
	}
	return 0, nil
}
