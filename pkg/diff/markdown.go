package diff

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/text"
)

// Markdown gives the document for a job summary or release notes.
func (d Document) Markdown() string {
	var out strings.Builder
	fmt.Fprintf(&out, "## %s\n", prose(d.Title))
	for _, advice := range d.Advice {
		fmt.Fprintf(&out, "\n> **%s**\n", advice)
	}
	for _, table := range d.Tables {
		writeTable(&out, table)
	}
	return out.String()
}

func writeTable(out *strings.Builder, table Table) {
	fmt.Fprintf(out, "\n### %s\n\n", table.Title)
	if len(table.Rows) == 0 {
		out.WriteString("No change.\n")
		return
	}

	fmt.Fprintf(out, "| %s |\n", strings.Join(table.Header, " | "))
	fmt.Fprintf(out, "|%s\n", strings.Repeat("---|", len(table.Header)))
	for _, row := range table.Rows {
		for i, cell := range row {
			if table.Header[i] != upgradeColumn {
				cell = code(cell)
			}
			fmt.Fprintf(out, "| %s ", cell)
		}
		out.WriteString("|\n")
	}
}

var inlineMarkup = regexp.MustCompile("[\\\\`*_~$&<>\\[\\]]")

// prose keeps text within a line from being read as Markdown or HTML.
func prose(plain string) string {
	return inlineMarkup.ReplaceAllString(text.Line(plain), `\$0`)
}

// cellPipes keeps a pipe from ending a cell. Renderers disagree on whether a backslash before it undoes that, so such
// a backslash is spelt out.
var cellPipes = strings.NewReplacer(`\|`, `\x5c\|`, `|`, `\|`)

// code makes a chart's text a code span that stays within its cell.
func code(plain string) string {
	if plain == "" {
		return ""
	}
	content := cellPipes.Replace(text.Line(plain))

	fence := "`"
	for strings.Contains(content, fence) {
		fence += "`"
	}
	// The spaces part the fence from a backtick at either end, and a renderer drops them.
	if len(fence) > 1 {
		content = " " + content + " "
	}
	return fence + content + fence
}
