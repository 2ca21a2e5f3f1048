package yamldoc

import (
	"bytes"
	"regexp"
)

// outline is a text as lines and their indentation.
type outline struct {
	lines [][]byte
	// indents is blank for a line of spaces. ends has, for each line, the next that is indented no further.
	indents, ends []int
}

const blank = -1

// outlineOf fails where a line's leading spaces may not be what the parser takes for its indentation.
func outlineOf(text []byte) (outline, bool) {
	for _, odd := range []string{"\r", "\u0085", "\u2028", "\u2029", "\ufeff"} {
		if bytes.Contains(text, []byte(odd)) {
			return outline{}, false
		}
	}
	o := outline{lines: bytes.SplitAfter(text, []byte("\n"))}
	o.indents = make([]int, len(o.lines))
	o.ends = make([]int, len(o.lines))
	var open []int
	for i, line := range o.lines {
		rest := bytes.TrimLeft(line, " ")
		if len(rest) == 0 || rest[0] == '\n' {
			o.indents[i] = blank
			continue
		}
		startsDocument := i > 0 && bytes.HasPrefix(line, []byte("---"))
		if rest[0] == '\t' || line[0] == '%' || startsDocument {
			return outline{}, false
		}

		o.indents[i], o.ends[i] = len(line)-len(rest), len(o.lines)
		for len(open) > 0 && o.indents[open[len(open)-1]] >= o.indents[i] {
			o.ends[open[len(open)-1]] = i
			open = open[:len(open)-1]
		}
		open = append(open, i)
	}
	return o, true
}

var loneKey = regexp.MustCompile(`^[A-Za-z][\w.-]*:\n$`)

// opensBlock reports whether a line seems to be a key, with a mapping of at least so many lines under it.
func (o outline) opensBlock(i, least int) bool {
	if o.ends[i]-i <= least || o.indents[i+1] == blank || !loneKey.Match(o.lines[i][o.indents[i]:]) {
		return false
	}
	if first := o.lines[i+1][o.indents[i+1]]; first == '-' || first == '#' {
		return false
	}
	for child := i + 1; child < o.ends[i]; child = o.ends[child] {
		if o.indents[child] != o.indents[i+1] {
			return false
		}
	}
	return true
}
