package check

import (
	"slices"

	"github.com/agones-operator/agones-olm/pkg/internal/text"
	"github.com/agones-operator/agones-olm/pkg/internal/yamldoc"
)

func bareText(doc document, n yamldoc.Note, reader string) Finding {
	kind := "number"
	if n.Read == "true" || n.Read == "false" {
		kind = "boolean"
	}
	reading := "a " + kind
	if n.Read != n.Text {
		reading = "the " + kind + " " + n.Read
	}
	return doc.line(n.Node.Line).errorf("%s reads the bare %s as %s, and refuses it where text belongs", reader, n.Text, reading).
		remedy("Write it in quotes: %q.", n.Text)
}

// doubt words the quirks that stop no tool, but lose something that the author wrote.
func doubt(doc document, n yamldoc.Note) Finding {
	at := doc.line(n.Node.Line)
	switch n.Quirk {
	case yamldoc.UnknownKey:
		nearest := ""
		if slices.ContainsFunc(n.Known, func(key string) bool { return text.Distance(key, n.Text) <= 3 }) {
			nearest = suggest(n.Text, n.Known)
		}
		return at.warnf("the key %q is unknown here, and has no effect%s", n.Text, nearest).remedy("Correct its spelling or indentation, or remove it.")
	case yamldoc.RepeatedKey:
		return at.warnf("the key %q is repeated, and only its last value counts", n.Text).remedy("Keep one.")
	default:
		return at.warnf("OLM reads the bare %s as %q", n.Text, n.Read).remedy("Write it in quotes: %q.", n.Text)
	}
}
