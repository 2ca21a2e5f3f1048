package fbc

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// edit puts text in the place of a span, which is empty for an insertion.
type edit struct {
	span
	text string
}

// edits are listed by file.
type edits map[string][]edit

func (e edits) remove(b blob) { e[b.file] = append(e[b.file], edit{span: b.document}) }

// insertAfter writes a new blob in the manner of its neighbour.
func (e edits) insertAfter(neighbour blob, files fileset.Set, value any) error {
	text, err := neighbour.encode(files, value)
	separator := "\n---\n"
	switch {
	case neighbour.inTemplate && neighbour.isJSON:
		separator = ",\n" + neighbour.indent
	case neighbour.inTemplate || neighbour.isJSON:
		separator = "\n" + neighbour.indent
	}
	e[neighbour.file] = append(e[neighbour.file], edit{span{neighbour.body.end, neighbour.body.end}, separator + text})
	return err
}

// change writes a blob again, with its comments, its order of keys and the fields that we do not know.
func (e edits) change(b blob, files fileset.Set, modify func(*yaml.Node)) error {
	root, err := b.parse(files)
	if err != nil {
		return fmt.Errorf("%s: the %s %s cannot be read by itself: %w", b.file, b.Schema, b.Name, err)
	}
	object := root
	if root.Kind == yaml.SequenceNode {
		object = root.Content[0]
	}
	indentsLists := indentsLists(object)
	modify(object)

	var text string
	if b.isJSON {
		text, err = b.layOutJSON(files, jsonOf(root))
	} else {
		text, err = encodeYAML(root, indentsLists)
		text = b.indented(text)
	}
	e[b.file] = append(e[b.file], edit{b.body, text})
	return err
}

// parse keeps the comments and quotes of YAML, which package yamldoc need not.
func (b blob) parse(files fileset.Set) (*yaml.Node, error) {
	text := append([]byte(b.indent), files[b.file][b.body.start:b.body.end]...)
	if b.isJSON {
		return yamldoc.ParseOne(text)
	}

	var document yaml.Node
	if err := yaml.Unmarshal(append(text, '\n'), &document); err != nil {
		return nil, err
	}
	return document.Content[0], nil
}

// apply returns the files that the edits change.
func (e edits) apply(files fileset.Set) fileset.Set {
	changed := fileset.Set{}
	for name, list := range e {
		slices.SortStableFunc(list, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
		data, done := files[name], 0
		lineEnd := "\n"
		if first := bytes.IndexByte(data, '\n'); first > 0 && data[first-1] == '\r' {
			lineEnd = "\r\n"
		}

		var out bytes.Buffer
		for _, each := range list {
			out.Write(data[done:each.start])
			out.WriteString(strings.ReplaceAll(each.text, "\n", lineEnd))
			done = each.end
		}
		changed[name] = append(out.Bytes(), data[done:]...)
	}
	return changed
}

// encode writes a value as opm would, to stand beside b.
func (b blob) encode(files fileset.Set, value any) (string, error) {
	if b.inTemplate && !b.isJSON {
		value = []any{value}
	}
	data, err := marshal(value)
	if err != nil {
		return "", err
	}
	if b.isJSON {
		return b.layOutJSON(files, data)
	}
	data, err = kubeyaml.JSONToYAML(data)
	return b.indented(string(data)), err
}

// marshal leaves the signs of a version range as they are.
func marshal(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes()), err
}

func (b blob) indented(text string) string {
	return strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+b.indent)
}

// layOutJSON indents as b is indented, which may be not at all.
func (b blob) layOutJSON(files fileset.Set, compact []byte) (string, error) {
	_, second, hasLines := bytes.Cut(files[b.file][b.body.start:b.body.end], []byte("\n"))
	if !hasLines {
		return string(compact), nil
	}
	var out bytes.Buffer
	err := json.Indent(&out, compact, b.indent, strings.TrimPrefix(string(second[:indentOf(second)]), b.indent))
	return out.String(), err
}

// jsonOf keeps the order of keys, for a node that was read from JSON.
func jsonOf(node *yaml.Node) []byte {
	var parts [][]byte
	for _, child := range node.Content {
		parts = append(parts, jsonOf(child))
	}

	switch {
	case node.Kind == yaml.SequenceNode:
		return fmt.Appendf(nil, "[%s]", bytes.Join(parts, []byte(",")))
	case node.Kind == yaml.MappingNode:
		var pairs [][]byte
		for pair := range slices.Chunk(parts, 2) {
			pairs = append(pairs, bytes.Join(pair, []byte(":")))
		}
		return fmt.Appendf(nil, "{%s}", bytes.Join(pairs, []byte(",")))
	case node.ShortTag() == "!!str":
		text, _ := marshal(node.Value) // a string always can be
		return text
	}
	return []byte(node.Value)
}

func indentsLists(object *yaml.Node) bool {
	entries := yamldoc.Get(object, "entries")
	return entries != nil && entries.Column > object.Column
}

func encodeYAML(root *yaml.Node, indentsLists bool) (string, error) {
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if !indentsLists {
		encoder.CompactSeqIndent()
	}
	err := errors.Join(encoder.Encode(root), encoder.Close())
	return out.String(), err
}

func scalar(text string) *yaml.Node {
	node := &yaml.Node{}
	node.SetString(text)
	return node
}

// set gives a mapping's key a value, or with nil takes the key away.
func set(mapping *yaml.Node, key string, value *yaml.Node) {
	i := 0
	for i < len(mapping.Content) && mapping.Content[i].Value != key {
		i += 2
	}
	switch {
	case value == nil:
		mapping.Content = slices.Delete(mapping.Content, i, min(i+2, len(mapping.Content)))
	case i == len(mapping.Content):
		mapping.Content = append(mapping.Content, scalar(key), value)
	default:
		mapping.Content[i+1] = value
	}
}
