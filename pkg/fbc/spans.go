package fbc

import (
	"bytes"
	"encoding/json"
	"math"
	"regexp"
	"unicode"
)

// No parser says where a value ends, so this file finds that in the text.

var (
	// preamble is what may come before a YAML document's content.
	preamble   = regexp.MustCompile(`^(?:[ \t]*(?:#.*)?\r?\n|---[ \t]*)*`)
	entriesKey = regexp.MustCompile(`(?m)^["']?entries["']?[ \t]*:.*\n`)
)

// documentsIn cuts a file into documents, from an offset on.
func documentsIn(data []byte, start int, isJSON bool) []span {
	var documents []span
	if isJSON {
		offset, values := start, json.NewDecoder(bytes.NewReader(data[start:]))
		for values.Decode(&struct{}{}) == nil {
			end := offset + int(values.InputOffset())
			documents, start = append(documents, span{start, end}), end
		}
		return documents
	}

	at := start
	for line := range bytes.Lines(data[start:]) {
		if at > start && startsWithWord(line, "---") {
			documents, start = append(documents, span{start, at}), at
		}
		at += len(line)
	}
	return append(documents, span{start, len(data)})
}

func startsWithWord(line []byte, word string) bool {
	rest, found := bytes.CutPrefix(line, []byte(word))
	return found && (len(rest) == 0 || unicode.IsSpace(rune(rest[0])))
}

// bodyOf leaves out what stands before and after a document's content.
func bodyOf(data []byte, document span) span {
	start := document.start + len(preamble.Find(data[document.start:document.end]))
	body, at := span{start, start}, start
	for line := range bytes.Lines(data[start:document.end]) {
		if !isRemark(line, 0) && !startsWithWord(line, "...") {
			body.end = at + len(bytes.TrimRight(line, "\r\n"))
		}
		at += len(line)
	}
	return body
}

// isRemark reports whether a line is blank, or a comment. One that is indented further may be a line of some text.
func isRemark(line []byte, indent int) bool {
	content := bytes.TrimSpace(line)
	return len(content) == 0 || content[0] == '#' && indentOf(line) <= indent
}

func indentOf(line []byte) int { return len(line) - len(bytes.TrimLeft(line, " \t")) }

// indentAt returns the indentation of the line that holds an offset.
func indentAt(data []byte, at int) string {
	line := data[bytes.LastIndexByte(data[:at], '\n')+1:]
	return string(line[:indentOf(line)])
}

// itemsIn finds a template's entries. In YAML, each begins with its dash.
func itemsIn(data []byte, template span, isJSON bool) []span {
	if isJSON {
		return jsonItemsIn(data, template)
	}
	key := entriesKey.FindIndex(data[template.start:template.end])
	if key == nil {
		return nil
	}

	var items []span
	at, dash := template.start+key[1], math.MaxInt
	for line := range bytes.Lines(data[at:template.end]) {
		indent, end := indentOf(line), at+len(bytes.TrimRight(line, "\r\n"))
		switch {
		case isRemark(line, dash):
		case indent > dash:
			items[len(items)-1].end = end
		case startsWithWord(line[indent:], "-"):
			items, dash = append(items, span{at + indent, end}), indent
		default:
			return items
		}
		at += len(line)
	}
	return items
}

// jsonItemsIn takes text that is known to be valid.
func jsonItemsIn(data []byte, template span) []span {
	tokens := json.NewDecoder(bytes.NewReader(data[template.start:template.end]))
	var value json.RawMessage
	var items []span

	_, err := tokens.Token()
	for err == nil && tokens.More() {
		if key, _ := tokens.Token(); key != "entries" {
			err = tokens.Decode(&value)
			continue
		}
		_, err = tokens.Token()
		for err == nil && tokens.More() && tokens.Decode(&value) == nil {
			end := template.start + int(tokens.InputOffset())
			items = append(items, span{end - len(value), end})
		}
		break
	}
	return items
}
