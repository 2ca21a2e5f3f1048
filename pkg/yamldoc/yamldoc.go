// Package yamldoc reads YAML and JSON as people write them, within stated limits, and keeps line numbers.
package yamldoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// largeFile is the size from which a file's nodes may lack their comments, and may be shared.
const largeFile = 64 << 10

// Error is a fault in a file. Line is 0 where the parser gives none.
type Error struct {
	Line   int
	Reason string
	limit  bool
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Reason
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Reason)
}

func errorAt(line int, format string, args ...any) error {
	return &Error{Line: line, Reason: fmt.Sprintf(format, args...)}
}

// Parse returns the root of each document that is not empty.
func Parse(data []byte) ([]*yaml.Node, error) {
	return parseWithin(data, MaxNodes)
}

func parseWithin(data []byte, maxNodes int64) ([]*yaml.Node, error) {
	budget := Budget{maxNodes: maxNodes, maxBytes: MaxBytes, documentNodes: maxNodes}
	return collect(budget.Documents(data))
}

func collect(documents iter.Seq2[*yaml.Node, error]) ([]*yaml.Node, error) {
	var roots []*yaml.Node
	for root, err := range documents {
		if err != nil {
			return nil, err
		}
		roots = append(roots, root)
	}
	return roots, nil
}

// ParseOne is Parse for a file that must hold exactly one document.
func ParseOne(data []byte) (*yaml.Node, error) {
	return ParseOneWithin(data, MaxNodes)
}

// ParseOneWithin is ParseOne with another limit on values.
func ParseOneWithin(data []byte, maxNodes int64) (*yaml.Node, error) {
	roots, err := parseWithin(data, maxNodes)
	switch {
	case err != nil:
		return nil, err
	case len(roots) == 0:
		return nil, errorAt(0, "the file is empty")
	case len(roots) > 1:
		return nil, errorAt(roots[1].Line, "a second document starts, and only one is allowed")
	}
	return roots[0], nil
}

// Documents is Parse for one document at a time, charged to b. It ends after the first error.
func (b *Budget) Documents(data []byte) iter.Seq2[*yaml.Node, error] {
	return func(yield func(*yaml.Node, error) bool) {
		if err := b.yieldDocuments(data, yield); err != nil {
			yield(nil, err)
		}
	}
}

func (b *Budget) yieldDocuments(data []byte, yield func(*yaml.Node, error) bool) error {
	if len(data) > MaxBytes {
		return pastLimit(0, "larger than the limit of %d MiB", MaxBytes>>20)
	}
	next, err := decoderFor(UTF8(data), b.documentNodes)
	if err != nil {
		return err
	}

	for count := 1; ; count++ {
		root, err := next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case count > MaxDocuments:
			return pastLimit(root.Line, "more than the limit of %d documents", MaxDocuments)
		}

		if err := b.charge(root); err != nil {
			return err
		}
		if root.Tag != "!!null" && !yield(root, nil) {
			return nil
		}
	}
}

// UTF8 returns data without its byte-order mark, converted if that says UTF-16.
func UTF8(data []byte) []byte {
	if len(data) == 0 || data[0] < 0xEF {
		return data
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data)
	if err != nil {
		return data
	}
	return text
}

func decoderFor(text []byte, maxNodes int64) (next func() (*yaml.Node, error), err error) {
	if IsJSON(text) {
		parser := newJSONParser(text)
		return func() (*yaml.Node, error) { return parser.document(maxNodes) }, nil
	}
	if err := checkDensity(text, maxNodes); err != nil {
		return nil, err
	}

	// A small file may be written out again, and then needs its comments.
	quick := newBlockParser(text, len(text) >= largeFile)
	rest := sync.OnceValue(func() *yaml.Decoder {
		linesBefore := strings.NewReader(strings.Repeat("\n", quick.number))
		return yaml.NewDecoder(io.MultiReader(linesBefore, bytes.NewReader(text[quick.next:])))
	})

	return func() (*yaml.Node, error) {
		switch root := quick.document(); {
		case root != nil:
			return root, nil
		case !quick.gaveUp:
			return nil, io.EOF
		}

		var doc yaml.Node
		if err := rest().Decode(&doc); err != nil {
			return nil, syntaxError(err, text)
		}
		if len(doc.Content) == 0 {
			return &yaml.Node{Tag: "!!null"}, nil
		}
		return doc.Content[0], nil
	}, nil
}
