package yamldoc

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// scalarAt reads the value that starts at that byte, inside a collection that is indented by parent, and moves on.
func (p *blockParser) scalarAt(at, parent int) {
	node := p.push(yaml.ScalarNode, "!!str", at)
	style, isQuoted := quoteStyle(p.line[at])

	switch c := p.line[at]; {
	case isQuoted:
		node.Style, node.Value = style, p.quoted(at)
	case c == '|':
		node.Style, node.Value = yaml.LiteralStyle, p.indented(at, parent)
	case c == '>':
		node.Style, node.Value = yaml.FoldedStyle, p.indented(at, parent)
	case c == '[' || c == '{':
		p.flow(node, at)
	case p.startsPlain(at):
		setPlain(node, p.plain(at, parent))
	default:
		p.giveUp()
	}
}

func quoteStyle(c byte) (style yaml.Style, isQuote bool) {
	if c == '\'' {
		return yaml.SingleQuotedStyle, true
	}
	return yaml.DoubleQuotedStyle, c == '"'
}

func (p *blockParser) startsPlain(at int) bool {
	c := p.line[at]
	return isLetter(c) || c == '-' && !p.isSpaceAt(at+1) || strings.IndexByte("-?:,[]{}#&*!|>'\"%@`", c) < 0
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func trimSpaces(text []byte) []byte { return bytes.TrimRight(text, " ") }

// setPlain asks the library what a value is, unless it can only be text.
func setPlain(node *yaml.Node, value []byte) {
	node.Value = string(value)
	mayBeWord := bytes.EqualFold(value, []byte("true")) || bytes.EqualFold(value, []byte("false")) || bytes.EqualFold(value, []byte("null"))
	switch {
	case node.Value == "<<":
		node.Tag = "!!merge"
	case mayBeWord || !isLetter(value[0]):
		node.Tag = ""
		node.Tag = node.ShortTag()
	}
}

// plain returns bytes that last until the next scalar is read.
func (p *blockParser) plain(at, parent int) []byte {
	p.scratch = p.scratch[:0]
	for {
		text, _, hasComment := bytes.Cut(p.line[at:], []byte(" #"))
		text = trimSpaces(text)
		p.scratch = append(p.scratch, text...)
		if hasComment {
			p.passComment()
		}
		if text[len(text)-1] == ':' || bytes.Contains(text, []byte(": ")) {
			p.giveUp()
		}

		p.advance()
		if p.indent <= parent || hasComment || p.afterComment {
			return p.scratch
		}
		p.scratch, at = appendFold(p.scratch, p.blanks), p.indent
	}
}

// appendFold joins two lines of a scalar that have so many empty ones between them.
func appendFold(out []byte, blanks int) []byte {
	if blanks == 0 {
		return append(out, ' ')
	}
	return appendBreaks(out, blanks)
}

func appendBreaks(out []byte, count int) []byte {
	for range count {
		out = append(out, '\n')
	}
	return out
}

func (p *blockParser) quoted(at int) string {
	quote := p.line[at]
	p.scratch = p.scratch[:0]

	for at++; !p.gaveUp; {
		end, isClosed, isJoined := p.quotedLine(at, quote)
		if isClosed {
			if !p.isSpent(end) {
				p.giveUp()
			}
			p.advance()
			break
		}

		blanks := p.continueQuoted()
		at = p.indent
		if isJoined {
			p.scratch = appendBreaks(p.scratch, blanks)
		} else {
			p.scratch = appendFold(p.scratch, blanks)
		}
	}
	return string(p.scratch)
}

// quotedLine reads up to the closing quote or the end of the line. isJoined says that a backslash ends that.
func (p *blockParser) quotedLine(at int, quote byte) (end int, isClosed, isJoined bool) {
	specials := `"\`
	if quote == '\'' {
		specials = "'"
	}

	for {
		run := bytes.IndexAny(p.line[at:], specials)
		if run < 0 {
			p.scratch = append(p.scratch, trimSpaces(p.line[at:])...)
			return 0, false, false
		}
		p.scratch = append(p.scratch, p.line[at:at+run]...)
		at += run

		switch rest := p.line[at:]; {
		case bytes.HasPrefix(rest, []byte("''")):
			p.scratch = append(p.scratch, quote)
			at += 2
		case rest[0] == quote:
			return at + 1, true, false
		case len(rest) == 1:
			return 0, false, true
		default:
			at += p.escape(rest)
		}
	}
}

// escape returns the length of the one that text starts with. It knows those that mean the same in Go, and the space.
func (p *blockParser) escape(text []byte) int {
	if text[1] == ' ' {
		p.scratch = append(p.scratch, ' ')
		return 2
	}

	written := string(text[:min(len(text), len(`\U0001F600`))])
	r, _, tail, err := strconv.UnquoteChar(written, '"')
	if isOctal := text[1] >= '0' && text[1] <= '7'; err != nil || isOctal {
		p.giveUp()
		return len(text)
	}
	p.scratch = utf8.AppendRune(p.scratch, r)
	return len(written) - len(tail)
}

// continueQuoted moves to the next line that is not empty, and returns how many were.
func (p *blockParser) continueQuoted() (blanks int) {
	for !p.gaveUp && p.readLine() && !isMarker(p.line) && bytes.IndexByte(p.line, '\t') < 0 {
		p.indent = skipSpaces(p.line, 0)
		if p.indent < len(p.line) {
			return blanks
		}
		blanks++
	}
	p.giveUp()
	return 0
}

// indented reads a literal or a folded scalar.
func (p *blockParser) indented(at, parent int) string {
	folds := p.line[at] == '>'
	indent, chomping := p.header(at+1, parent)

	p.scratch = p.scratch[:0]
	breaks, mayFold, widestBlank := 0, false, 0
	for start := p.next; !p.gaveUp && p.readLine(); start = p.next {
		spaces := skipSpaces(p.line, 0)
		isBlank := spaces == len(p.line)
		setsIndent := indent == 0 && !isBlank
		isIndentedByTab := setsIndent && p.line[spaces] == '\t'
		if isIndentedByTab || p.text[p.next-1] != '\n' {
			p.giveUp()
		}
		if setsIndent {
			indent = max(spaces, widestBlank, parent+1)
		}

		isWithinIndent := indent == 0 || spaces <= indent
		if isBlank && isWithinIndent {
			breaks, widestBlank = breaks+1, max(widestBlank, spaces)
			continue
		}
		if spaces < indent {
			p.next, p.number = start, p.number-1
			break
		}

		content := p.line[indent:]
		isFlush := content[0] != ' ' && content[0] != '\t'
		if mayFold && isFlush {
			p.scratch = appendFold(p.scratch, breaks-1)
		} else {
			p.scratch = appendBreaks(p.scratch, breaks)
		}
		p.scratch = append(p.scratch, content...)
		breaks, mayFold = 1, folds && isFlush
	}

	switch {
	case chomping == '+':
		p.scratch = appendBreaks(p.scratch, breaks)
	case chomping != '-' && len(p.scratch) > 0:
		p.scratch = append(p.scratch, '\n')
	}
	p.advance()
	return string(p.scratch)
}

// header reads what may follow | or >. Each result is 0 if it is not given.
func (p *blockParser) header(at, parent int) (indent int, chomping byte) {
	if at < len(p.line) && p.line[at] >= '1' && p.line[at] <= '9' {
		indent = parent + int(p.line[at]-'0')
		at++
	}
	if at < len(p.line) && strings.IndexByte("+-", p.line[at]) >= 0 {
		chomping = p.line[at]
		at++
	}
	if !p.isSpent(at) {
		p.giveUp()
	}
	return indent, chomping
}

// flow reads a collection in brackets that ends on its line. It leaves all but an empty one to the library.
func (p *blockParser) flow(node *yaml.Node, at int) {
	switch text := trimSpaces(p.line[at:]); {
	case string(text) == "[]":
		node.Kind, node.Tag, node.Style = yaml.SequenceNode, "!!seq", yaml.FlowStyle
	case string(text) == "{}":
		node.Kind, node.Tag, node.Style = yaml.MappingNode, "!!map", yaml.FlowStyle
	default:
		var alone yaml.Node
		// As the value of a key, it cannot be taken for a key itself, and nothing can follow it.
		const key = "k: "
		if len(text) > longestKey || bytes.ContainsAny(text, "&#") || yaml.Unmarshal(append([]byte(key), text...), &alone) != nil {
			p.giveUp()
			return
		}
		value := alone.Content[0].Content[1]
		move(value, node.Line, node.Column-value.Column)
		*node = *value
	}
	p.advance()
}

func move(node *yaml.Node, line, columns int) {
	node.Line = line
	node.Column += columns
	for _, child := range node.Content {
		move(child, line, columns)
	}
}
