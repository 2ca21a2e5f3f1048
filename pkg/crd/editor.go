package crd

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// editor changes the lines of a YAML document, and refuses a change that they cannot safely take.
// A removed line stays as an empty string, so that the line numbers of the parsed tree hold.
type editor struct{ lines []string }

func newEditor(text []byte) *editor {
	if !utf8.Valid(text) {
		text = yamldoc.UTF8(text)
	}

	whole := string(text)
	if !strings.HasSuffix(whole, "\n") {
		whole += "\n"
	}
	return &editor{lines: splitLines(whole)}
}

// unicodeBreaks end a line for the parser, as \n and \r do. They come along with text that is pasted into a description.
var unicodeBreaks = []string{"\u0085", "\u2028", "\u2029"}

// splitLines counts lines as the parser does. Each line keeps its break.
func splitLines(text string) []string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	text = strings.ReplaceAll(text, "\r", "\n")
	lines := strings.SplitAfter(text, "\n")

	for _, lineBreak := range unicodeBreaks {
		if !strings.Contains(text, lineBreak) {
			continue
		}
		var shorter []string
		for _, line := range lines {
			shorter = append(shorter, strings.SplitAfter(line, lineBreak)...)
		}
		lines = shorter
	}
	return lines
}

// text has no trailing spaces, which the community repositories' yamllint refuses.
func (e *editor) text() []byte {
	size := 0
	for _, line := range e.lines {
		size += len(line)
	}

	text := make([]byte, 0, size)
	for _, line := range e.lines {
		content, ended := strings.CutSuffix(line, "\n")
		if ended {
			text = append(text, strings.TrimRight(content, " ")...)
			text = append(text, '\n')
		} else {
			text = append(text, line...)
		}
	}
	return text
}

// prepend adds lines before the first key of a mapping. The parsed tree does not get them.
func (e *editor) prepend(mapping *yaml.Node, lines ...string) error {
	first := mapping.Content[0]
	if err := e.checkBlockStyle(mapping, first); err != nil {
		return err
	}

	var added strings.Builder
	for _, line := range lines {
		added.WriteString(indentAs(first, line))
	}
	e.lines[first.Line-1] = added.String() + e.lines[first.Line-1]
	return nil
}

// removeKeys takes keys and their values out of both the lines and the parsed mapping.
func (e *editor) removeKeys(mapping *yaml.Node, unwanted func(key *yaml.Node) bool) error {
	for i := 0; i < len(mapping.Content); {
		key, value := mapping.Content[i], mapping.Content[i+1]
		if !unwanted(key) {
			i += 2
			continue
		}

		if err := e.remove(mapping, key, value); err != nil {
			return err
		}
		mapping.Content = slices.Delete(mapping.Content, i, i+2)

		// With no line left, the mapping would read as null.
		if len(mapping.Content) == 0 {
			e.lines[key.Line-1] = indentAs(key, "{}")
		}
	}
	return nil
}

func (e *editor) remove(mapping, key, value *yaml.Node) error {
	if err := e.checkBlockStyle(mapping, key); err != nil {
		return err
	}
	if hasAnchors(key) || hasAnchors(value) {
		return fmt.Errorf("line %d: the unknown key %s holds an anchor or an alias, so it cannot be removed", key.Line, key.Value)
	}

	end := key.Line
	for end < len(e.lines) && continuesValue(e.lines[end], key) {
		end++
	}
	removed := e.lines[key.Line-1 : end]

	if !isComplete(removed, value) {
		return fmt.Errorf("line %d: the value of the unknown key %s is not indented under it, so it cannot be removed", key.Line, key.Value)
	}

	clear(removed)
	return nil
}

// isComplete reports whether lines hold all of a key's value. Quoted text and flow style may go on at any indentation.
func isComplete(lines []string, value *yaml.Node) bool {
	isPlainText := value.Kind == yaml.ScalarNode && value.Style == 0
	if isPlainText && strings.Contains(lines[0], ": ") {
		return true
	}
	alone, err := yamldoc.ParseOne([]byte(strings.Join(lines, "")))
	return err == nil && isMapping(alone)
}

func (e *editor) checkBlockStyle(mapping, key *yaml.Node) error {
	var line string
	if key.Line <= len(e.lines) {
		line = e.lines[key.Line-1]
	}

	startsLine := key.Kind == yaml.ScalarNode && indentOf(line) == key.Column-1 && strings.Contains(line, ":")
	switch {
	case !startsLine:
		return fmt.Errorf("line %d: %s does not start its line, and only block style can be edited", key.Line, key.Value)
	case mapping.Style&yaml.FlowStyle != 0:
		return fmt.Errorf("line %d: %s is not in a block, and only block style can be edited", key.Line, key.Value)
	}
	return nil
}

// continuesValue counts blank lines and comments as part of the value before them.
func continuesValue(line string, key *yaml.Node) bool {
	words := strings.Fields(line)
	if len(words) == 0 || strings.HasPrefix(words[0], "#") {
		return true
	}

	// A list may be indented no further than its key.
	keyIndent := key.Column - 1
	isItem := indentOf(line) == keyIndent && words[0] == "-"
	return indentOf(line) > keyIndent || isItem
}

func hasAnchors(node *yaml.Node) bool {
	return node.Anchor != "" || node.Kind == yaml.AliasNode || slices.ContainsFunc(node.Content, hasAnchors)
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func indentAs(key *yaml.Node, text string) string {
	return strings.Repeat(" ", key.Column-1) + text + "\n"
}
