package load

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// splitter cuts a CRD's schemas into parts, where the API server's verdict on a field depends on nothing around it.
type splitter struct {
	cache      *Cache
	leastNodes int
	// parts holds the schema behind each stub, by the stub's title. Its own large fields are stubs too.
	parts map[string]*yaml.Node
}

// indifferent are the keywords that ask nothing of what a field holds, unlike a default, a CEL rule or an allOf.
var indifferent = []string{
	"type", "properties", "items", "required", "description", "title", "nullable", "minItems", "maxItems",
	"x-kubernetes-list-type", "x-kubernetes-list-map-keys", "x-kubernetes-map-type", "x-kubernetes-preserve-unknown-fields",
}

// withSchemas returns a copy of a CRD in which each version's schema is changed.
func withSchemas(root *yaml.Node, change func(*yaml.Node) *yaml.Node) *yaml.Node {
	written := yamldoc.Get(root, "spec", "versions")
	if written == nil || written.Kind != yaml.SequenceNode {
		return root
	}

	versions := &yaml.Node{Kind: yaml.SequenceNode}
	for _, version := range written.Content {
		changed := change(yamldoc.Get(version, "schema", "openAPIV3Schema"))
		versions.Content = append(versions.Content, yamldoc.Replaced(version, changed, "schema", "openAPIV3Schema"))
	}
	return yamldoc.Replaced(root, versions, "spec", "versions")
}

// stubFields returns a copy of a schema with a stub for each large field.
func (s splitter) stubFields(schema *yaml.Node) *yaml.Node {
	if !isIndifferent(schema) {
		return schema
	}
	schema = yamldoc.Replaced(schema, s.stubFields(yamldoc.Get(schema, "items")), "items")

	written := yamldoc.Get(schema, "properties")
	if written == nil || written.Kind != yaml.MappingNode {
		return schema
	}
	fields := *written
	fields.Content = slices.Clone(written.Content)
	for pair := range slices.Chunk(fields.Content, 2) {
		// The server has rules of its own for what lies in an object's metadata.
		if pair[0].Value != "metadata" && s.isLarge(pair[1]) {
			pair[1] = s.stub(s.stubFields(pair[1]))
		}
	}
	return yamldoc.Replaced(schema, &fields, "properties")
}

func isIndifferent(schema *yaml.Node) bool {
	if schema == nil || schema.Kind != yaml.MappingNode {
		return false
	}
	for pair := range slices.Chunk(schema.Content, 2) {
		if !slices.Contains(indifferent, pair[0].Value) {
			return false
		}
	}
	return true
}

// isLarge is false for a scalar, which may be a list's key.
func (s splitter) isLarge(field *yaml.Node) bool {
	kind := Document{Root: field}.Text("type")
	return (kind == "object" || kind == "array") && countUpTo(field, s.leastNodes) >= s.leastNodes
}

func countUpTo(node *yaml.Node, enough int) int {
	count := 1
	for _, child := range node.Content {
		if count >= enough {
			break
		}
		count += countUpTo(child, enough-count)
	}
	return count
}

// stub returns the field itself if it cannot be checked alone.
func (s splitter) stub(field *yaml.Node) *yaml.Node {
	hash := sha256.New()
	words := bufio.NewWriter(hash)
	if !writeWords(words, field) || words.Flush() != nil {
		return field
	}

	title := fmt.Sprintf("part %x", hash.Sum(nil))
	s.parts[title] = field

	stub := &yaml.Node{Kind: yaml.MappingNode}
	for _, word := range []string{"type", "object", "title", title} {
		stub.Content = append(stub.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: word})
	}
	return stub
}

// writeWords writes out all that decides how a node is read. It fails at an alias, and at a CEL rule, whose
// cost grows with the lists around it.
func writeWords(words *bufio.Writer, node *yaml.Node) bool {
	if node.Kind == yaml.AliasNode || node.Value == "x-kubernetes-validations" {
		return false
	}

	shape := words.AvailableBuffer()
	for _, number := range []int{int(node.Kind), int(node.Style), len(node.Tag), len(node.Value), len(node.Content)} {
		shape = binary.AppendVarint(shape, int64(number))
	}
	// The caller's Flush reports an error.
	_, _ = words.Write(append(shape, node.Tag...))
	_, _ = words.WriteString(node.Value)

	return !slices.ContainsFunc(node.Content, func(child *yaml.Node) bool { return !writeWords(words, child) })
}
