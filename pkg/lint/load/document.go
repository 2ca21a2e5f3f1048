// Package load finds bundles, catalogs and operators' folders, on disk, in an OCI layout or in a registry.
// It reads them as they are written, and keeps the line of every field.
// Reading never fails: what cannot be read becomes a finding on the value that it returns, for a rule to report.
package load

import (
	"bytes"
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// Document is parsed YAML that can say where its fields are.
type Document struct {
	// File is the name that findings give.
	File string
	Root *yaml.Node
}

// At finds a field path, or as much of it as exists. The empty path is the document's start.
func (d Document) At(format string, args ...any) finding.Place {
	path := fmt.Sprintf(format, args...)
	return d.Line(yamldoc.Line(d.Root, path))
}

// Line is the place of a line in the document's file.
func (d Document) Line(line int) finding.Place { return finding.Place{File: d.File, Line: line} }

// AtOffset is the place of a byte in the text of the document's file.
func (d Document) AtOffset(text []byte, offset int) finding.Place {
	return d.Line(1 + bytes.Count(text[:offset], []byte("\n")))
}

// Failure reports why the document's file could not be read.
func (d Document) Failure(err error) finding.Finding { return finding.In(d.File).Failure(err) }

// Text returns a scalar as it is spelt, or nothing.
func (d Document) Text(keys ...string) string {
	node := yamldoc.Get(d.Root, keys...)
	if node == nil || node.Tag == "!!null" {
		return ""
	}
	return node.Value
}

// quote turns a bare number or boolean into the text that was meant, so that reading can go on.
func quote(node *yaml.Node) {
	node.Tag = "!!str"
	node.Style = yaml.DoubleQuotedStyle
}
