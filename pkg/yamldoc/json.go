package yamldoc

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

var jsonStart = regexp.MustCompile(`^\s*\{\s*["}]`)

// IsJSON reports whether text is one or more JSON objects. The YAML parser cannot stand in for those:
// it refuses objects that follow each other, as in a catalog, and some of JSON's escapes.
func IsJSON(text []byte) bool {
	return jsonStart.Match(text) && jsonSyntaxError(text) == nil
}

// jsonSyntaxError says what is wrong with text that sets out as JSON.
func jsonSyntaxError(text []byte) error {
	if !jsonStart.Match(text) {
		return nil
	}

	decoder := json.NewDecoder(bytes.NewReader(text))
	for {
		err := decoder.Decode(&struct{}{})
		_, isSyntax := errors.AsType[*json.SyntaxError](err)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case isSyntax && strings.Contains(err.Error(), "exceeded max depth"):
			return tooDeep(0)
		case isSyntax:
			return errorAt(lineOfJSONError(text, decoder.InputOffset()), "%v", err)
		case errors.Is(err, io.ErrUnexpectedEOF):
			return errorAt(linesIn(bytes.TrimSpace(text))+1, "the JSON ends in the middle of an object")
		}
	}
}

// lineOfJSONError looks again from the start of the faulty object: a stream's offsets leave out the space between objects.
func lineOfJSONError(text []byte, start int64) int {
	offset := start
	err := json.Unmarshal(text[start:], &struct{}{})
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset += syntax.Offset
	}
	return linesIn(text[:min(offset, int64(len(text)))]) + 1
}

func linesIn(text []byte) int { return bytes.Count(text, []byte("\n")) }

// jsonParser builds the nodes that the YAML parser would.
type jsonParser struct {
	text   []byte
	tokens *json.Decoder
	offset int64
	line   int
}

func newJSONParser(text []byte) *jsonParser {
	p := &jsonParser{text: text, tokens: json.NewDecoder(bytes.NewReader(text)), line: 1}
	p.tokens.UseNumber()
	return p
}

func (p *jsonParser) document(maxNodes int64) (*yaml.Node, error) {
	if int64(valuesInFirst(p.text[p.offset:])) > maxNodes {
		return nil, tooManyValues(p.line, maxNodes)
	}
	return p.value(0)
}

// valuesInFirst counts the values of the first document in valid JSON, so that too many are never built.
func valuesInFirst(text []byte) int {
	values, depth, quoted := 0, 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == ',' || c == ':':
			values++
		case c == '{' || c == '[':
			values++
			depth++
		case c == '}' || c == ']':
			depth--
		}
		if depth == 0 && !quoted && text[i] > ' ' {
			break
		}
	}
	return values
}

func (p *jsonParser) value(depth int) (*yaml.Node, error) {
	token, err := p.tokens.Token()
	if err != nil {
		return nil, err
	}
	end := p.tokens.InputOffset()
	p.line += linesIn(p.text[p.offset:end])
	p.offset = end
	if depth > MaxDepth {
		return nil, tooDeep(p.line)
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, Line: p.line}
	switch token := token.(type) {
	case string:
		node.Tag, node.Value, node.Style = "!!str", token, yaml.DoubleQuotedStyle
	case json.Number:
		node.Tag, node.Value = "!!int", token.String()
		if strings.ContainsAny(node.Value, ".eE") {
			node.Tag = "!!float"
		}
	case bool:
		node.Tag, node.Value = "!!bool", strconv.FormatBool(token)
	case json.Delim:
		node.Kind, node.Tag = yaml.SequenceNode, "!!seq"
		if token == '{' {
			node.Kind, node.Tag = yaml.MappingNode, "!!map"
		}
		return node, p.content(node, depth)
	default:
		node.Tag, node.Value = "!!null", "null"
	}
	return node, nil
}

func (p *jsonParser) content(parent *yaml.Node, depth int) error {
	for p.tokens.More() {
		child, err := p.value(depth + 1)
		if err != nil {
			return err
		}
		parent.Content = append(parent.Content, child)
	}
	_, err := p.tokens.Token()
	return err
}
