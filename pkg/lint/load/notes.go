package load

import (
	"slices"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

const quoteRemedy = "Write it in quotes: %q."

// BareText words the note of a number or boolean that stands where text belongs. reader names who refuses it.
func (d Document) BareText(n yamldoc.Note, reader string) finding.Finding {
	kind := "number"
	if n.Read == "true" || n.Read == "false" {
		kind = "boolean"
	}
	reading := "a " + kind
	if n.Read != n.Text {
		reading = "the " + kind + " " + n.Read
	}

	at := d.Line(n.Node.Line)
	return at.Errorf("%s reads the bare %s as %s, and refuses it where text belongs", reader, n.Text, reading).
		WithRemedy(quoteRemedy, n.Text)
}

// Doubt words the notes that stop no tool, but lose something that the author wrote.
func (d Document) Doubt(n yamldoc.Note) finding.Finding {
	at := d.Line(n.Node.Line)
	switch n.Quirk {
	case yamldoc.UnknownKey:
		return at.Warnf("the key %q is unknown here, and has no effect%s", n.Text, suggestWithin(3, n.Text, n.Known)).
			WithRemedy("Correct its spelling or indentation, or remove it.")
	case yamldoc.RepeatedKey:
		return at.Warnf("the key %q is repeated, and only its last value counts", n.Text).WithRemedy("Keep one.")
	default:
		return at.Warnf("OLM reads the bare %s as %q", n.Text, n.Read).WithRemedy(quoteRemedy, n.Text)
	}
}

// suggestWithin suggests a known name only if it is at most so many edits away.
func suggestWithin(edits int, name string, known []string) string {
	isNear := func(other string) bool { return text.Distance(other, name) <= edits }
	if !slices.ContainsFunc(known, isNear) {
		return ""
	}
	return finding.Suggest(name, known)
}
