package load

import (
	"errors"

	"go.yaml.in/yaml/v3"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"

	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// Most of a large CRD is a pod's schema, which repeats within it, in its neighbours and in the next version. So each
// large field is a part that is checked by itself, once, while a stub stands in its place.

const leastPartNodes = 400

var errNeedsWhole = errors.New("the CRD must be checked whole")

// parseCRDQuickly gives what parseCRD does.
func (cache *Cache) parseCRDQuickly(doc Document) (*CRD, []yamldoc.Note, error) {
	if c, err := cache.parseCRDInParts(doc.Root, leastPartNodes); err == nil {
		return c, nil, nil
	}
	// Only the whole CRD gives a finding's place.
	return parseCRD(doc)
}

// parseCRDInParts fails for a CRD that has any finding, or no part.
func (cache *Cache) parseCRDInParts(root *yaml.Node, leastNodes int) (*CRD, error) {
	s := splitter{cache: cache, leastNodes: leastNodes, parts: map[string]*yaml.Node{}}
	stubbed := withSchemas(root, s.stubFields)
	if len(s.parts) == 0 {
		return nil, errNeedsWhole
	}
	return s.parse(stubbed)
}

// parse takes a CRD with stubs, and puts the parts in their places.
func (s splitter) parse(root *yaml.Node) (*CRD, error) {
	c, notes, err := parseCRD(Document{Root: root})
	if err != nil || c.V1beta1 || len(notes) > 0 || len(c.Refusals) > 0 {
		return nil, errNeedsWhole
	}

	for _, version := range c.Spec.Versions {
		if err := s.fill(c.Schema(version.Name)); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// fill replaces the stubs in a schema. Other CRDs share the parts, so nothing may change them.
func (s splitter) fill(schema *apiextensions.JSONSchemaProps) error {
	if schema == nil {
		return nil
	}
	for name, field := range schema.Properties {
		if _, isStub := s.parts[field.Title]; !isStub {
			if err := s.fill(&field); err != nil {
				return err
			}
			continue
		}

		part, err := s.cache.soundParts.Get(field.Title, func() (apiextensions.JSONSchemaProps, error) { return s.parsePart(field.Title) })
		if err != nil {
			return err
		}
		schema.Properties[name] = part
	}

	if schema.Items == nil {
		return nil
	}
	return s.fill(schema.Items.Schema)
}

// holder is the least CRD that has a field.
var holder, _ = yamldoc.ParseOne([]byte(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: parts.example.com}
spec:
  group: example.com
  names: {plural: parts, kind: Part}
  scope: Cluster
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {part: {}}}}}
`)) // it is valid

func (s splitter) parsePart(title string) (apiextensions.JSONSchemaProps, error) {
	c, err := s.parse(withSchemas(holder, func(schema *yaml.Node) *yaml.Node {
		return yamldoc.Replaced(schema, s.parts[title], "properties", "part")
	}))
	if err != nil {
		return apiextensions.JSONSchemaProps{}, err
	}
	return c.Schema("v1").Properties["part"], nil
}
