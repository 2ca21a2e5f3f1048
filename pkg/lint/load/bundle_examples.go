package load

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// The CSV's annotation that holds a JSON list of example resources.
const (
	ExamplesKey  = "alm-examples"
	ExamplesPath = "metadata.annotations." + ExamplesKey
)

// Example is one custom resource of the CSV's alm-examples.
type Example struct {
	unstructured.Unstructured
	// start is the annotation's place. If that is a literal block, root's lines follow it line for line.
	start   finding.Place
	literal bool
	root    *yaml.Node
}

func (e Example) String() string {
	return strings.TrimSpace(fmt.Sprintf("example %s %s", e.GetKind(), e.GetName()))
}

// At finds a field of the example in the CSV's file.
func (e Example) At(format string, args ...any) finding.Place {
	at := e.start
	if e.literal {
		at.Line += yamldoc.Line(e.root, fmt.Sprintf(format, args...))
	}
	return at
}

// Section returns the example's spec or status. It is nil if absent, and not ok if it is no object.
func (e Example) Section(name string) (fields map[string]any, ok bool) {
	if e.Object[name] == nil {
		return nil, true
	}
	fields, ok = e.Object[name].(map[string]any)
	return fields, ok
}

func (b *Bundle) parseExamples() ([]Example, error) {
	text := b.CSV.Annotations[ExamplesKey]
	if text == "" {
		return nil, nil
	}
	start := b.At(ExamplesPath)
	node := yamldoc.Get(b.CSVFile.Root, "metadata", "annotations", ExamplesKey)
	literal := node != nil && node.Style&yaml.LiteralStyle != 0

	// The list goes through our reader first, for its limits and its lines. That reader takes only an object for JSON.
	wrapped, err := yamldoc.ParseOne([]byte(`{"":` + text + "}"))
	if yamldoc.IsLimit(err) {
		return nil, &yamldoc.Error{Line: start.Line, Reason: ExamplesKey + ": " + start.Failure(err).Message}
	}

	var objects []unstructured.Unstructured
	if err := json.Unmarshal([]byte(text), &objects); err != nil {
		line := start.Line
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && literal {
			line += 1 + strings.Count(strings.TrimSpace(text[:syntax.Offset]), "\n")
		}
		return nil, &yamldoc.Error{Line: line, Reason: fmt.Sprintf("%s is not a JSON list of objects: %v", ExamplesKey, err)}
	}

	list := yamldoc.Get(wrapped, "")
	examples := make([]Example, len(objects))
	for i, object := range objects {
		examples[i] = Example{Unstructured: object, start: start, literal: literal}
		if list != nil && i < len(list.Content) {
			examples[i].root = list.Content[i]
		}
	}
	return examples, nil
}
