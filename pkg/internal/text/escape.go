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
	var out strings.Builder
	for _, c := range text {
		if unicode.IsGraphic(c) {
			out.WriteRune(c)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(c), "'"))
		}
	}
	return ciMarkers.Replace(out.String())
}

// Block keeps text of several lines from steering a terminal, or from passing for a workflow command.
func Block(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
	lines := strings.Split(strings.ReplaceAll(text, "##[", "## ["), "\n")
	for i, line := range lines {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			lines[i] = strings.Replace(line, "::", ": :", 1)
		}
	}
	return strings.Join(lines, "\n")
}
