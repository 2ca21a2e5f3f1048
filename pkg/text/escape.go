package text

import (
	"strconv"
	"strings"
	"unicode"
)

// ciMarkers are the strings by which CI runners find a command in the middle of a line.
var ciMarkers = strings.NewReplacer("##[", `##\x5b`, "##vso[", `##vso\x5b`)

// Line makes text safe to print within one line. It spells out whatever a terminal or a CI runner
// would obey, or XML would refuse.
func Line(text string) string {
	return spellOut(text, "")
}

// Block is Line for text of several lines. It keeps line breaks and tabs, and lets no line pass for a workflow command.
func Block(text string) string {
	lines := strings.Split(spellOut(text, "\n\t"), "\n")
	for i, line := range lines {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			lines[i] = strings.Replace(line, "::", ": :", 1)
		}
	}
	return strings.Join(lines, "\n")
}

// spellOut writes each character that has no glyph as its Go escape, unless it is one of those to keep.
func spellOut(text, keep string) string {
	var out strings.Builder
	for _, c := range text {
		if unicode.IsGraphic(c) || strings.ContainsRune(keep, c) {
			out.WriteRune(c)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(c), "'"))
		}
	}
	return ciMarkers.Replace(out.String())
}
