package diff

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/text"
)

// Markdown gives the report for a job summary or release notes.
func (r Report) Markdown() string {
	var out strings.Builder
	fmt.Fprintf(&out, "## %s\n", prose(r.title))
	for _, advice := range r.crds.advice() {
		fmt.Fprintf(&out, "\n> **%s**\n", advice)
	}

	for _, s := range r.sections {
		var rows [][]string
		for _, c := range s.changes {
			rows = append(rows, []string{code(c.subject), code(c.before), code(c.after)})
		}
		writeTable(&out, s.title, []string{"What", "Before", "After"}, rows)
	}

	var rows [][]string
	for _, c := range r.crds {
		rows = append(rows, []string{code(c.resources()), code(c.Path), code(c.What), c.refusal()})
	}
	writeTable(&out, "CRDs", []string{"CRDs", "Field", "Change", "Upgrade"}, rows)
	return out.String()
}

func writeTable(out *strings.Builder, title string, header []string, rows [][]string) {
	fmt.Fprintf(out, "\n### %s\n\n", title)
	if len(rows) == 0 {
		out.WriteString("No change.\n")
		return
	}

	fmt.Fprintf(out, "| %s |\n", strings.Join(header, " | "))
	fmt.Fprintf(out, "|%s\n", strings.Repeat("---|", len(header)))
	for _, row := range rows {
		fmt.Fprintf(out, "| %s |\n", strings.Join(row, " | "))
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
