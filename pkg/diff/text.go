package diff

import (
	"fmt"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/text"
)

// Text gives the report for a terminal: + is new, - is gone, ~ is changed and ! is refused by an OLM.
func (r Report) Text() string {
	lines := []string{r.title}

	for _, s := range r.sections {
		lines = append(lines, "", heading(s.title, len(s.changes)))
		for _, c := range s.changes {
			lines = append(lines, c.line())
		}
	}

	lines = append(lines, "", heading("CRDs", len(r.crds)))
	for _, c := range r.crds {
		lines = append(lines, c.line())
	}
	for _, advice := range r.crds.advice() {
		lines = append(lines, "", advice)
	}

	// A chart's names may hold line breaks of their own.
	var out strings.Builder
	for _, line := range lines {
		out.WriteString(text.Line(line) + "\n")
	}
	return out.String()
}

func heading(title string, changes int) string {
	if changes == 0 {
		return title + ": no change"
	}
	return title
}

func (c change) line() string {
	switch {
	case c.before == "":
		return fmt.Sprintf("  + %s: %s", c.subject, c.after)
	case c.after == "":
		return fmt.Sprintf("  - %s: %s", c.subject, c.before)
	default:
		return fmt.Sprintf("  ~ %s: %s -> %s", c.subject, c.before, c.after)
	}
}

func (c crdChange) line() string {
	subject := strings.TrimSpace(c.resources() + " " + c.Path)
	if refusal := c.refusal(); refusal != "" {
		return fmt.Sprintf("  ! %s: %s [%s]", subject, c.What, refusal)
	}
	return fmt.Sprintf("  ~ %s: %s", subject, c.What)
}
