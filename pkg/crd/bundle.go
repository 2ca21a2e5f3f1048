package crd

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/internal/yamldoc"
)

const keepKey = "helm.sh/resource-policy"

// ForBundle parses a rendered CRD, marks it to be kept by Helm, and removes the patch keys that strict
// decoding refuses. It edits lines, because writing the schemas out again would cost more than the rest of a release.
func ForBundle(text []byte) (CRD, error) {
	c, err := Parse(text)
	if err != nil {
		return CRD{}, err
	}
	e := editor{lines: slices.Collect(bytes.Lines(text))}
	e.removePatchKeys(c.root)
	metadata := yamldoc.Get(c.root, "metadata")
	switch annotations := yamldoc.Get(metadata, "annotations"); {
	case yamldoc.Get(annotations, keepKey) != nil:
	case annotations == nil:
		e.insertBefore(metadata.Content[0], "annotations:", "  "+keepKey+": keep")
	case len(annotations.Content) > 0:
		e.insertBefore(annotations.Content[0], keepKey+": keep")
	default:
		e.err = fmt.Errorf("line %d: metadata.annotations is empty", annotations.Line)
	}
	if e.err != nil {
		return CRD{}, fmt.Errorf("CRD %s: %w", c.Name, e.err)
	}
	c.Text = bytes.Join(e.lines, nil)
	return c, nil
}

// editor changes lines without renumbering them.
type editor struct {
	lines [][]byte
	err   error
}

func (e *editor) removePatchKeys(node *yaml.Node) {
	for i := 0; i < len(node.Content); i++ {
		key := node.Content[i]
		if node.Kind != yaml.MappingNode || i%2 != 0 || !strings.HasPrefix(key.Value, "x-kubernetes-patch-") {
			e.removePatchKeys(key)
			continue
		}
		if value := node.Content[i+1]; value.Kind == yaml.ScalarNode && value.Line == key.Line && e.startsLine(key) {
			e.lines[key.Line-1] = nil
		} else if e.err == nil {
			e.err = fmt.Errorf("line %d: %s takes more than one line", key.Line, key.Value)
		}
		node.Content = slices.Delete(node.Content, i, i+2)
		i--
	}
}

func (e *editor) insertBefore(key *yaml.Node, lines ...string) {
	if e.startsLine(key) {
		indent := strings.Repeat(" ", key.Column-1)
		e.lines[key.Line-1] = append([]byte(indent+strings.Join(lines, "\n"+indent)+"\n"), e.lines[key.Line-1]...)
	}
}

func (e *editor) startsLine(key *yaml.Node) bool {
	if key.Line <= len(e.lines) {
		if line := e.lines[key.Line-1]; len(line)-len(bytes.TrimLeft(line, " ")) == key.Column-1 {
			return true
		}
	}
	e.err = fmt.Errorf("line %d: %s does not start its line, and only block style can be edited", key.Line, key.Value)
	return false
}
