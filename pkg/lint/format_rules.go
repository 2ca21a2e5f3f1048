package lint

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/rules"
)

const terminalWidth = 100

// WriteRules describes the suites and their rules, for a terminal.
func WriteRules(w io.Writer) error {
	var out bytes.Buffer
	for i, s := range rules.Suites {
		if i > 0 {
			out.WriteByte('\n')
		}
		fmt.Fprintf(&out, "%s\n%s", s.Name, wrap(describeSuite(s), "  "))
		for _, r := range s.Rules {
			fmt.Fprintf(&out, "\n  %s\n%s", r.Name, wrap(describeRule(r), "      "))
		}
	}

	_, err := out.WriteTo(w)
	return err
}

const referenceHead = "# Rules\n\n" +
	"<!-- Generated from pkg/lint/rules by make golden. -->\n\n" +
	"[`validate --select`](validate.md) takes any name here, and `waivers` a rule's.\n" +
	"A broken rule is an error unless described otherwise; some also warn of lesser faults.\n" +
	"The last column is the most that an error blocks. Each finding has [its own impact](validate.md#the-verdict), which may be less.\n"

// RuleReference is docs/rules.md.
func RuleReference() string {
	var out strings.Builder
	out.WriteString(referenceHead)
	for _, s := range rules.Suites {
		fmt.Fprintf(&out, "\n## %s\n\n%s\n\n", s.Name, describeSuite(s))
		out.WriteString("| Rule | What must hold | May block |\n|---|---|---|\n")
		for _, r := range s.Rules {
			blocks := ""
			if r.Impact > finding.Advice {
				blocks = r.Impact.String()
			}
			fmt.Fprintf(&out, "| `%s` | %s | %s |\n", r.Name, strings.ReplaceAll(describeRule(r), "|", `\|`), blocks)
		}
	}
	return out.String()
}

func describeSuite(s rules.Suite) string {
	if s.Optional {
		return s.About + " Runs only when selected."
	}
	return s.About
}

func describeRule(r rules.Rule) string {
	if r.Gate {
		return r.About + " Always runs, and cannot be waived."
	}
	return r.About
}

// wrap turns Markdown into indented lines of plain text.
func wrap(markdown, indent string) string {
	var out strings.Builder
	line := indent
	endLine := func() {
		out.WriteString(strings.TrimRight(line, " ") + "\n")
		line = indent
	}

	for word := range strings.FieldsSeq(strings.ReplaceAll(markdown, "`", "")) {
		if line != indent && len(line)+len(word) > terminalWidth {
			endLine()
		}
		line += word + " "
	}
	endLine()
	return out.String()
}
