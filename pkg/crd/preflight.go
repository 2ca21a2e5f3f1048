package crd

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/agones-operator/agones-olm/pkg/internal/preflight"
	"github.com/agones-operator/agones-olm/pkg/internal/yamldoc"
)

// Definition decodes the whole CRD, which for a large one takes a tenth of a second.
func Definition(c CRD) (*apiextensionsv1.CustomResourceDefinition, error) { return decode(c.root) }

func decode(root *yaml.Node) (*apiextensionsv1.CustomResourceDefinition, error) {
	data, err := yamldoc.JSON(root)
	if err != nil {
		return nil, err
	}

	// This pass puts the keys in order.
	var fields any
	if err := json.Unmarshal(data, &fields); err != nil {
		return nil, err
	}
	data, err = json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	return preflight.Decode(data)
}

// refusals runs OLM v1's preflight. Its time grows with the schemas, so it gets only the fields that differ.
func refusals(old, next CRD) ([]preflight.Refusal, error) {
	was, is := old.root, next.root
	// It also compares a CRD's served versions with each other, for which it needs them whole.
	if len(old.Served) < 2 && len(next.Served) < 2 {
		was, is = withoutSharedFields(old, next), withoutSharedFields(next, old)
	}

	live, oldErr := decode(was)
	wanted, nextErr := decode(is)
	if err := errors.Join(oldErr, nextErr); err != nil {
		return nil, err
	}
	return preflight.Run(live, wanted)
}

// withoutSharedFields returns c's tree without the fields that other has in the very same words.
func withoutSharedFields(c, other CRD) *yaml.Node {
	versions := &yaml.Node{Kind: yaml.SequenceNode}
	for _, v := range c.versions() {
		trimmed := trim(schemaOf(v), other.schema(scalar(v, "name")))
		versions.Content = append(versions.Content, yamldoc.Replaced(v, trimmed, "schema", "openAPIV3Schema"))
	}
	return yamldoc.Replaced(c.root, versions, "spec", "versions")
}

func trim(schema, other *yaml.Node) *yaml.Node {
	if !isMapping(schema) || !isMapping(other) {
		return schema
	}
	schema = yamldoc.Replaced(schema, trim(yamldoc.Get(schema, "items"), yamldoc.Get(other, "items")), "items")

	differing := &yaml.Node{Kind: yaml.MappingNode}
	for _, name := range keysOf(yamldoc.Get(schema, "properties")) {
		field, theirs := yamldoc.Get(schema, "properties", name), yamldoc.Get(other, "properties", name)
		if !identical(field, theirs) {
			key := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: name}
			differing.Content = append(differing.Content, key, trim(field, theirs))
		}
	}
	return yamldoc.Replaced(schema, differing, "properties")
}

// judge gives each of a CRD's changes the preflight's verdict. A refusal that none of them explains becomes a change.
func judge(changes []located, refused []preflight.Refusal) []located {
	for _, refusal := range refused {
		explained := false
		for i, c := range changes {
			if c.explains(refusal) {
				changes[i].V1 = Refuses
				explained = true
			}
		}
		if !explained {
			changes = append(changes, located{Change: Change{Path: refusal.Path(), What: refusal.Message, V1: Refuses}})
		}
	}
	return slices.DeleteFunc(changes, func(c located) bool { return c.check == "description" && c.V1 == Accepts })
}

func (c located) explains(refusal preflight.Refusal) bool {
	if refusal.Check != preflight.Unhandled {
		return refusal.At == c.at && refusal.Check == c.check
	}
	// The preflight takes a map's value as one piece, and so refuses any change in it.
	inMapValue := strings.HasPrefix(c.at+".", refusal.At+".additionalProperties.")
	return inMapValue || refusal.At == c.at && !preflight.Handles(c.check)
}
