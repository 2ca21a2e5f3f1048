package crd

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// The preflight's time grows with the schemas, so it gets only the fields in which it could find fault. It looks at
// no field that is new, and accepts any description of a field.

// trimmed returns the two trees with only those fields.
func trimmed(old, next CRD) (was, is *yaml.Node) {
	before, after := map[string]*yaml.Node{}, map[string]*yaml.Node{}
	for _, v := range slices.Concat(old.versions(), next.versions()) {
		name := scalar(v, "name")
		if _, done := before[name]; !done {
			before[name], after[name], _ = trim(old.schema(name), next.schema(name))
		}
	}
	return old.withSchemas(before), next.withSchemas(after)
}

func (c CRD) withSchemas(byVersion map[string]*yaml.Node) *yaml.Node {
	versions := &yaml.Node{Kind: yaml.SequenceNode}
	for _, v := range c.versions() {
		versions.Content = append(versions.Content, yamldoc.Replaced(v, byVersion[scalar(v, "name")], "schema", "openAPIV3Schema"))
	}
	return yamldoc.Replaced(c.root, versions, "spec", "versions")
}

// trim also reports whether anything is left to judge.
func trim(old, next *yaml.Node) (was, is *yaml.Node, differ bool) {
	if !isMapping(old) || !isMapping(next) {
		return old, next, !identical(old, next)
	}

	oldItems, nextItems, itemsDiffer := trim(yamldoc.Get(old, "items"), yamldoc.Get(next, "items"))
	oldFields, nextFields := trimFields(yamldoc.Get(old, "properties"), yamldoc.Get(next, "properties"))

	was = yamldoc.Replaced(yamldoc.Replaced(old, oldItems, "items"), oldFields, "properties")
	is = yamldoc.Replaced(yamldoc.Replaced(next, nextItems, "items"), nextFields, "properties")
	return was, is, itemsDiffer || len(oldFields.Content) > 0 || keywordsDiffer(old, next)
}

func trimFields(old, next *yaml.Node) (was, is *yaml.Node) {
	was, is = &yaml.Node{Kind: yaml.MappingNode}, &yaml.Node{Kind: yaml.MappingNode}
	for _, name := range keysOf(old) {
		oldField, nextField := yamldoc.Get(old, name), yamldoc.Get(next, name)
		if identical(oldField, nextField) {
			continue
		}
		oldField, nextField, differ := trim(oldField, nextField)
		if !differ {
			continue
		}

		key := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: name}
		was.Content = append(was.Content, key, oldField)
		if nextField != nil {
			is.Content = append(is.Content, key, nextField)
		}
	}
	return was, is
}

func keywordsDiffer(old, next *yaml.Node) bool {
	return slices.ContainsFunc(keysOf(old, next), func(keyword string) bool {
		isJudged := keyword != "items" && keyword != "properties" && keyword != "description"
		return isJudged && !identical(yamldoc.Get(old, keyword), yamldoc.Get(next, keyword))
	})
}
