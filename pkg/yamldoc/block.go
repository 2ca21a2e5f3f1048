package yamldoc

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// Nearly all that we read was written by a program, in the block style and with no anchors or tags. A blockParser reads
// that much of YAML line by line, about ten times as fast as the library, and gives the library's tree without its
// comments. It gives up on anything else, mistakes included, and the library then reads that document and the rest.
type blockParser struct {
	text []byte
	// line is the current one, without its break. It is the number'th, and the one after it starts at next.
	line         []byte
	number, next int
	// indent is where the part of line that is still to be read starts.
	indent int
	// blanks counts the empty lines before line, and afterComment says that there was a comment among them.
	blanks       int
	afterComment bool

	dropsComments, gaveUp bool
	// open has the children of the collections that have not ended yet.
	open    []yaml.Node
	scratch []byte
}

// ended is the indent at the end of a document, and after giving up. It is less than any other, so every loop stops.
const ended = -1

// longestKey is well short of the distance at which the library stops looking for a key's colon.
const longestKey = 500

func newBlockParser(text []byte, dropsComments bool) *blockParser {
	return &blockParser{text: text, dropsComments: dropsComments, gaveUp: !hasOnlyPlainCharacters(text)}
}

// hasOnlyPlainCharacters leaves out those that the library refuses, and every line break but \n.
func hasOnlyPlainCharacters(text []byte) bool {
	for i := 0; i < len(text); i++ {
		c := text[i]
		isPrintable := ' ' <= c && c <= '~'
		if isPrintable || c == '\n' || c == '\t' {
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		isInvalid := r >= utf8.RuneError && r <= 0xffff
		if r < 0xa0 || isInvalid || r == 0x2028 || r == 0x2029 || r == 0xfeff {
			return false
		}
		i += size - 1
	}
	return true
}

// document returns the next one. It returns nil at the end of the text, and when it gives up, which leaves p where it was.
func (p *blockParser) document() *yaml.Node {
	if p.gaveUp || p.next == len(p.text) {
		return nil
	}
	start, number := p.next, p.number

	p.advance()
	if p.indent == ended && p.next < len(p.text) && !p.gaveUp {
		p.readLine() // the marker that starts this document
		p.advance()
	}
	isCollection := p.indent != ended && (p.isItem() || p.keyEnd() >= 0)
	if isCollection {
		p.node(ended, 0)
	} else {
		p.giveUp()
	}

	if p.gaveUp || p.indent != ended {
		p.gaveUp, p.next, p.number = true, start, number
		return nil
	}
	root := p.open[0]
	p.open = p.open[:0]
	return &root
}

func (p *blockParser) giveUp() { p.gaveUp, p.indent = true, ended }

func (p *blockParser) readLine() bool {
	if p.next == len(p.text) {
		return false
	}
	p.line, _, _ = bytes.Cut(p.text[p.next:], []byte("\n"))
	p.next = min(len(p.text), p.next+len(p.line)+1)
	p.number++
	return true
}

// advance moves to the next line that has content. It stops before the marker of the next document.
func (p *blockParser) advance() {
	p.blanks, p.afterComment = 0, false
	for start := p.next; !p.gaveUp && p.readLine(); start = p.next {
		p.indent = skipSpaces(p.line, 0)
		switch {
		case p.indent == len(p.line):
			p.blanks++
		case p.line[p.indent] == '#':
			p.passComment()
			p.afterComment = true
		case string(p.line) == "---":
			p.next, p.number, p.indent = start, p.number-1, ended
			return
		case isMarker(p.line) || bytes.IndexByte(p.line, '\t') >= 0:
			p.giveUp()
		default:
			return
		}
	}
	p.indent = ended
}

func isMarker(line []byte) bool {
	return bytes.HasPrefix(line, []byte("---")) || bytes.HasPrefix(line, []byte("..."))
}

func (p *blockParser) passComment() {
	if !p.dropsComments {
		p.giveUp()
	}
}

// isSpent reports whether the line has at most a comment from there on.
func (p *blockParser) isSpent(from int) bool {
	at := skipSpaces(p.line, from)
	if at < len(p.line) && at > from && p.line[at] == '#' {
		p.passComment()
		return true
	}
	return at == len(p.line)
}

func skipSpaces(line []byte, at int) int {
	for at+8 <= len(line) && string(line[at:at+8]) == "        " {
		at += 8
	}
	for at < len(line) && line[at] == ' ' {
		at++
	}
	return at
}

// push adds a node that starts at that byte of the line.
func (p *blockParser) push(kind yaml.Kind, tag string, at int) *yaml.Node {
	// What comes before indent is ASCII.
	column := p.indent + utf8.RuneCount(p.line[p.indent:at]) + 1
	p.open = append(p.open, yaml.Node{Kind: kind, Tag: tag, Line: p.number, Column: column})
	return &p.open[len(p.open)-1]
}

// node reads what starts at p.indent, inside a collection that is indented by parent.
func (p *blockParser) node(parent, depth int) {
	switch {
	case depth > MaxDepth:
		p.giveUp()
	case p.isItem():
		p.sequence(depth)
	case p.keyEnd() >= 0:
		p.mapping(depth)
	default:
		p.scalarAt(p.indent, parent)
	}
}

func (p *blockParser) isItem() bool { return p.line[p.indent] == '-' && p.isSpaceAt(p.indent+1) }

func (p *blockParser) isSpaceAt(at int) bool { return at == len(p.line) || p.line[at] == ' ' }

func (p *blockParser) sequence(depth int) {
	indent, first := p.indent, len(p.open)+1
	p.push(yaml.SequenceNode, "!!seq", indent)

	for p.indent == indent && p.isItem() {
		if !p.isSpent(indent + 1) {
			p.indent = skipSpaces(p.line, indent+1)
			p.node(indent, depth+1)
			continue
		}

		p.skipNull(indent + 1)
		if p.indent > indent {
			p.replaceNull(indent, depth)
		}
	}
	p.close(first, indent)
}

func (p *blockParser) mapping(depth int) {
	indent, first := p.indent, len(p.open)+1
	p.push(yaml.MappingNode, "!!map", indent)

	for p.indent == indent {
		colon := p.keyEnd()
		if colon < 0 {
			p.giveUp()
			return
		}
		p.key(colon)

		if !p.isSpent(colon + 1) {
			p.scalarAt(skipSpaces(p.line, colon+1), indent)
			continue
		}

		p.skipNull(colon + 1)
		isFlushList := p.indent == indent && p.isItem()
		if p.indent > indent || isFlushList {
			p.replaceNull(indent, depth)
		}
	}
	p.close(first, indent)
}

// skipNull is for a line that ends where a value could start.
func (p *blockParser) skipNull(at int) {
	if !p.gaveUp {
		p.push(yaml.ScalarNode, "!!null", at)
		p.advance()
	}
}

// replaceNull reads the value that has turned up on a later line.
func (p *blockParser) replaceNull(parent, depth int) {
	p.open = p.open[:len(p.open)-1]
	p.node(parent, depth+1)
}

// close gives a collection its children, which share one allocation with nothing else.
func (p *blockParser) close(first, indent int) {
	if p.indent > indent {
		p.giveUp()
	}
	children := slices.Clone(p.open[first:])
	content := make([]*yaml.Node, len(children))
	for i := range children {
		content[i] = &children[i]
	}
	p.open = p.open[:first]
	p.open[first-1].Content = content
}

// keyEnd returns where the colon is, if what is left of the line starts with a key, and otherwise -1.
func (p *blockParser) keyEnd() int {
	rest := p.line[p.indent:min(len(p.line), p.indent+longestKey)]

	if quote := rest[0]; quote == '"' || quote == '\'' {
		colon := bytes.IndexByte(rest[1:], quote) + 2
		if colon < 2 || colon == len(rest) || rest[colon] != ':' || !p.isSpaceAt(p.indent+colon+1) || bytes.IndexByte(rest[:colon], '\\') >= 0 {
			return -1
		}
		return p.indent + colon
	}

	if !p.startsPlain(p.indent) {
		return -1
	}
	for i, c := range rest {
		switch {
		case c == ':' && p.isSpaceAt(p.indent+i+1):
			return p.indent + i
		case c == '#' && rest[i-1] == ' ':
			return -1
		}
	}
	return -1
}

func (p *blockParser) key(colon int) {
	key, written := p.push(yaml.ScalarNode, "!!str", p.indent), p.line[p.indent:colon]
	if style, isQuoted := quoteStyle(written[0]); isQuoted {
		key.Style, key.Value = style, string(written[1:len(written)-1])
	} else {
		setPlain(key, trimSpaces(written))
	}
}
