package check

import (
	"bytes"
	"fmt"
	"io"
	"strings"
)

// WriteRules describes every suite and rule, for a terminal.
func WriteRules(w io.Writer) error {
	var out bytes.Buffer
	for i, s := range suites {
		if i > 0 {
			out.WriteByte('\n')
		}
		fmt.Fprintf(&out, "%s\n%s", s.name, wrap(s.description(), "  "))
		for _, r := range s.rules {
			fmt.Fprintf(&out, "\n  %s\n%s", r.name, wrap(r.description(), "      "))
		}
	}
	_, err := out.WriteTo(w)
	return err
}

// ruleReference is docs/rules.md.
func ruleReference() []byte {
	out := bytes.NewBufferString("# Rules\n\n" +
		"<!-- Generated from pkg/check by make golden. -->\n\n" +
		"Each name here can be given to `--select` of [`validate`](validate.md), and a rule's name to `waivers`.\n" +
		"A broken rule is an error, except where its description says otherwise.\n")
	for _, s := range suites {
		fmt.Fprintf(out, "\n## %s\n\n%s\n\n| Rule | What must hold |\n|---|---|\n", s.name, s.description())
		for _, r := range s.rules {
			fmt.Fprintf(out, "| `%s` | %s |\n", r.name, strings.ReplaceAll(r.description(), "|", `\|`))
		}
	}
	return out.Bytes()
}

func (s suite) description() string {
	if s.optional {
		return s.about + " This suite runs only when it is selected."
	}
	return s.about
}

func (r rule) description() string {
	if r.gate {
		return r.about + " This rule runs whatever is selected, and cannot be waived."
	}
	return r.about
}

func wrap(markdown, indent string) string {
	const width = 100
	text, line := "", indent
	for word := range strings.FieldsSeq(strings.ReplaceAll(markdown, "`", "")) {
		if line != indent && len(line)+len(word) > width {
			text, line = text+strings.TrimRight(line, " ")+"\n", indent
		}
		line += word + " "
	}
	return text + strings.TrimRight(line, " ") + "\n"
}
