package yamldoc

import (
	"bytes"
	"errors"
	"fmt"
	"sync/atomic"

	"go.yaml.in/yaml/v3"
)

// Limits on one file, far above real use.
const (
	MaxBytes = 64 << 20
	MaxDepth = 200
	// MaxNodes counts an alias as all that it stands for.
	MaxNodes     = 2_000_000
	MaxDocuments = 200_000
)

// Budget bounds what several files may hold together, with aliases expanded. It is safe for concurrent use.
type Budget struct {
	maxNodes, maxBytes int64
	// documentNodes is the most values that one document may have.
	documentNodes int64
	nodes, bytes  atomic.Int64
}

// NewBudget allows that many values and bytes of text. No one document may pass the package's limits.
func NewBudget(nodes, bytes int64) *Budget {
	return &Budget{maxNodes: nodes, maxBytes: bytes, documentNodes: MaxNodes}
}

// Spent reports whether b has been overdrawn, so that a caller need not parse further files.
func (b *Budget) Spent() bool { return b.nodes.Load() > b.maxNodes || b.bytes.Load() > b.maxBytes }

func (b *Budget) charge(root *yaml.Node) error {
	size := extent{maxNodes: b.documentNodes}
	err := size.add(root, 0)
	nodes := b.nodes.Add(size.nodes)
	text := b.bytes.Add(size.bytes)
	switch {
	case err != nil:
		return err
	case nodes > b.maxNodes:
		return tooManyValues(root.Line, b.maxNodes)
	case text > b.maxBytes:
		return tooMuchText(root.Line, b.maxBytes)
	}
	return nil
}

type extent struct{ nodes, bytes, maxNodes int64 }

func (e *extent) add(node *yaml.Node, depth int) error {
	e.nodes++
	e.bytes += int64(len(node.Value))
	switch {
	case e.nodes > e.maxNodes:
		return tooManyValues(node.Line, e.maxNodes)
	case e.bytes > MaxBytes:
		return tooMuchText(node.Line, MaxBytes)
	case depth > MaxDepth:
		return tooDeep(node.Line)
	case node.Kind == yaml.AliasNode:
		return e.add(node.Alias, depth+1)
	}
	for _, child := range node.Content {
		if err := e.add(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// checkDensity refuses a document that could pass maxNodes before the parser builds it, at 160 bytes a node.
// Every node needs an indicator, so counting those bounds the nodes, if generously where prose has them too.
func checkDensity(text []byte, maxNodes int64) error {
	if int64(len(text)) < maxNodes/2 {
		return nil
	}
	nodes, line := int64(0), 1
	for i, c := range text {
		switch c {
		case '\n':
			line++
			if startsDocument(text[i+1:]) {
				nodes = 0
			}
		case ',', ':', '?', '{':
			nodes += 2
		case '[':
			nodes++
		case '-':
			if i+1 < len(text) && mayBeSpace(text[i+1]) {
				nodes++
			}
		}
		if nodes > maxNodes {
			return tooManyValues(line, maxNodes)
		}
	}
	return nil
}

// mayBeSpace allows for the line breaks beyond ASCII that YAML knows.
func mayBeSpace(c byte) bool { return c <= ' ' || c >= 0x80 }

func startsDocument(line []byte) bool {
	return len(line) > 3 && line[3] <= ' ' && bytes.HasPrefix(line, []byte("---"))
}

func tooManyValues(line int, limit int64) error {
	return pastLimit(line, "more than the limit of %d values, with aliases expanded", limit)
}

func tooMuchText(line int, limit int64) error {
	return pastLimit(line, "more than the limit of %d MiB of text, with aliases expanded", limit>>20)
}

func tooDeep(line int) error { return pastLimit(line, "nested deeper than the limit of %d", MaxDepth) }

func pastLimit(line int, format string, args ...any) error {
	return &Error{Line: line, Reason: fmt.Sprintf(format, args...), limit: true}
}

// IsLimit reports whether err refuses input for its size, and not for a mistake in it.
func IsLimit(err error) bool {
	fault, ok := errors.AsType[*Error](err)
	return ok && fault.limit
}
