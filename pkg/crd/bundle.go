package crd

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/agones-operator/agones-olm/pkg/memo"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

const keepKey = "helm.sh/resource-policy"

// keywords are the keys that the API server knows in a schema.
var keywords = func() map[string]bool {
	known := map[string]bool{}
	for field := range reflect.TypeFor[apiextensionsv1.JSONSchemaProps]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		known[name] = true
	}
	return known
}()

// ForBundle parses a rendered CRD, marks it to be kept by Helm, and removes from its schemas the keys that strict
// decoding refuses and any other decoding ignores, such as x-kubernetes-patch-strategy.
// It edits lines, because writing the schemas out again would cost more than the rest of a release.
func ForBundle(text []byte) (CRD, error) {
	if halves, isCut := yamldoc.CutAtSpec(text); isCut {
		if c, err := editHalves(halves); err == nil {
			return c, nil
		}
	}
	// Only the whole text gives a fault's line.
	return editWhole(text)
}

func editWhole(text []byte) (CRD, error) {
	c, err := parseToEdit(text)
	if err != nil {
		return CRD{}, err
	}

	e := newEditor(text)
	if err := c.pruneSchemas(e); err != nil {
		return CRD{}, fmt.Errorf("CRD %s: %w", c.Name, err)
	}
	if err := markKept(e, yamldoc.Get(c.root, "metadata")); err != nil {
		return CRD{}, fmt.Errorf("CRD %s: %w", c.Name, err)
	}

	c.Text = e.text()
	return c, nil
}

var prunedSpecs = memo.NewRecent[yamldoc.SpecDigest, []byte](yamldoc.SharedSpecs)

// editHalves gives what editWhole does, and prunes a spec that versions share only once.
func editHalves(halves yamldoc.Halves) (CRD, error) {
	head, err := edit(halves.Head, func(e *editor, root *yaml.Node) error {
		return markKept(e, yamldoc.Get(root, "metadata"))
	})
	if err != nil {
		return CRD{}, err
	}

	spec, err := prunedSpecs.Get(halves.Digest(), func() ([]byte, error) {
		return edit(halves.Spec, func(e *editor, root *yaml.Node) error { return CRD{root: root}.pruneSchemas(e) })
	})
	if err != nil {
		return CRD{}, err
	}
	return Parse(slices.Concat(head, spec))
}

// edit changes a text that is a document by itself.
func edit(text []byte, change func(*editor, *yaml.Node) error) ([]byte, error) {
	root, err := yamldoc.ParseOne(text)
	if err != nil {
		return nil, err
	}
	e := newEditor(text)
	if err := change(e, root); err != nil {
		return nil, err
	}
	return e.text(), nil
}

func (c CRD) pruneSchemas(e *editor) error {
	for _, v := range c.versions() {
		if err := prune(e, schemaOf(v)); err != nil {
			return err
		}
	}
	return nil
}

func prune(e *editor, schema *yaml.Node) error {
	if !isMapping(schema) {
		return nil
	}

	isUnknown := func(key *yaml.Node) bool { return !keywords[key.Value] && key.Tag != "!!merge" }
	if err := e.removeKeys(schema, isUnknown); err != nil {
		return err
	}

	for _, inner := range subschemas(schema) {
		if err := prune(e, inner); err != nil {
			return err
		}
	}
	return nil
}

func subschemas(schema *yaml.Node) []*yaml.Node {
	var found []*yaml.Node
	for pair := range slices.Chunk(schema.Content, 2) {
		keyword, value := pair[0].Value, pair[1]
		switch keyword {
		case "properties":
			for i := 1; i < len(value.Content); i += 2 {
				found = append(found, value.Content[i])
			}
		case "items", "additionalProperties", "allOf", "anyOf", "oneOf", "not":
			if value.Kind == yaml.SequenceNode {
				found = append(found, value.Content...)
			} else {
				found = append(found, value)
			}
		}
	}
	return found
}

func markKept(e *editor, metadata *yaml.Node) error {
	const keep = keepKey + ": keep"
	annotations := yamldoc.Get(metadata, "annotations")

	switch {
	case !isMapping(metadata) || len(metadata.Content) == 0:
		return errors.New("it has no metadata")
	case annotations == nil:
		return e.prepend(metadata, "annotations:", "  "+keep)
	case yamldoc.Get(annotations, keepKey) != nil:
		return nil
	case len(annotations.Content) == 0:
		return fmt.Errorf("line %d: metadata.annotations is empty", annotations.Line)
	case !isMapping(annotations):
		return fmt.Errorf("line %d: metadata.annotations is not a mapping", annotations.Line)
	}
	return e.prepend(annotations, keep)
}
