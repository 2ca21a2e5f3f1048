package diff

import (
	"fmt"
	"strings"
)

// Text gives the report for a terminal: + is new, - is gone, ~ is changed and ! is refused by an OLM.
func (r Report) Text() string {
	var out strings.Builder
	out.WriteString(r.title + "\n")
	heading := func(title string, changes int) {
		if changes == 0 {
			title += ": no change"
		}
		out.WriteString("\n" + title + "\n")
	}
	for _, s := range r.sections {
		heading(s.title, len(s.changes))
		for _, c := range s.changes {
			switch {
			case c.before == "":
				fmt.Fprintf(&out, "  + %s: %s\n", c.subject, c.after)
			case c.after == "":
				fmt.Fprintf(&out, "  - %s: %s\n", c.subject, c.before)
			default:
				fmt.Fprintf(&out, "  ~ %s: %s -> %s\n", c.subject, c.before, c.after)
			}
		}
	}
	heading("CRDs", len(r.crds))
	for _, c := range r.crds {
		mark, refusal := "~", c.refusal()
		if refusal != "" {
			mark, refusal = "!", " ["+refusal+"]"
		}
		fmt.Fprintf(&out, "  %s %s: %s%s\n", mark, strings.TrimSpace(c.resources()+" "+c.Path), c.What, refusal)
	}
	for _, line := range r.crds.advice() {
		out.WriteString("\n" + line + "\n")
	}
	return out.String()
}

// Markdown gives the report for a job summary or release notes.
func (r Report) Markdown() string {
	var out strings.Builder
	out.WriteString("## " + r.title + "\n")
	for _, line := range r.crds.advice() {
		out.WriteString("\n> **" + line + "**\n")
	}
	table := func(title, header string, rows [][]string) {
		out.WriteString("\n### " + title + "\n\n")
		if len(rows) == 0 {
			out.WriteString("No change.\n")
			return
		}
		fmt.Fprintf(&out, "| %s |\n|%s\n", header, strings.Repeat("---|", len(rows[0])))
		for _, row := range rows {
			fmt.Fprintf(&out, "| %s |\n", strings.Join(row, " | "))
		}
	}
	for _, s := range r.sections {
		var rows [][]string
		for _, c := range s.changes {
			rows = append(rows, []string{code(c.subject), code(c.before), code(c.after)})
		}
		table(s.title, "What | Before | After", rows)
	}
	var rows [][]string
	for _, c := range r.crds {
		rows = append(rows, []string{code(c.resources()), code(c.Path), code(c.What), c.refusal()})
	}
	table("CRDs", "CRDs | Field | Change | Upgrade", rows)
	return out.String()
}

// code keeps a chart's text from being read as Markdown, or from ending its cell.
func code(text string) string {
	if text == "" {
		return ""
	}
	return "`" + strings.NewReplacer("`", "'", "|", `\|`, "\n", " ").Replace(text) + "`"
}
