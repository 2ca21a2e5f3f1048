package load

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// This file finds the forms of a file that we read as meant, and Kubernetes's reader in OLM and opm does not.
// That reader cuts at "---" lines before it parses, and gives an empty piece to its caller as an empty object.

// misreadBundleFile looks only at the first piece, since OLM uses no other.
func misreadBundleFile(file string, data []byte) []finding.Finding {
	start := finding.Place{File: file, Line: 1}
	if isUTF16(data) {
		return []finding.Finding{refuseUTF16(start)}
	}
	if !mayBeCutWrongly(data) {
		return nil
	}

	piece, err := cutter(data).Read()
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case err != nil:
		return []finding.Finding{refuseSeparator(start, err)}
	case isBlank(piece):
		const message = "OLM reads only the first document of a file, and this one's is empty: " +
			"a comment or a blank line before --- counts as a document"
		const remedy = "Remove the first ---, or move it to line 1. Delete a file that holds only comments."
		return []finding.Finding{start.Errorf(message).WithRemedy(remedy)}
	}
	return nil
}

func misreadCatalogFile(file string, data []byte) []finding.Finding {
	at := finding.Place{File: file, Line: 1}
	if isUTF16(data) {
		return []finding.Finding{refuseUTF16(at)}
	}
	if isMarkedJSONStream(data) {
		fault := at.Errorf("after a byte-order mark, OLM and opm read only the first JSON object of a file")
		return []finding.Finding{fault.WithRemedy("Save the file as UTF-8 without a byte-order mark.")}
	}
	if !mayBeCutWrongly(data) {
		return nil
	}

	var found []finding.Finding
	pieces := cutter(data)
	for {
		piece, err := pieces.Read()
		switch {
		case errors.Is(err, io.EOF):
			return found
		case err != nil:
			return append(found, refuseSeparator(at, err))
		case isBlank(piece):
			const message = `opm takes this empty document for an object that is "missing root schema field": ` +
				"a comment or a blank line next to --- counts as a document"
			found = append(found, at.Errorf(message).WithRemedy("Remove the spare ---, or move the comment into a document."))
		}
		at.Line += bytes.Count(piece, []byte("\n")) + 1
	}
}

func cutter(data []byte) *utilyaml.YAMLReader {
	return utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(data)))
}

// mayBeCutWrongly spares the cutting to a file in which each --- is alone on its line, with a key on the next.
func mayBeCutWrongly(data []byte) bool {
	const separator = "\n---"
	if !bytes.Contains(data, []byte(separator)) {
		return bytes.HasPrefix(data, []byte("--- ")) || isBlank(data)
	}

	startsWithKey := func(text []byte) bool { return len(text) > 0 && 'a' <= text[0] && text[0] <= 'z' }
	prefix := []byte{}
	for piece := range bytes.SplitSeq(bytes.TrimPrefix(data, []byte("---\n")), []byte(separator)) {
		text, isOnNewLine := bytes.CutPrefix(piece, prefix)
		if !isOnNewLine || !startsWithKey(text) {
			return true
		}
		prefix = []byte("\n")
	}
	return false
}

func refuseSeparator(at finding.Place, err error) finding.Finding {
	return at.Errorf("OLM and opm stop at a --- that has text after it: %v", err).WithRemedy("Put --- on a line of its own.")
}

func isUTF16(data []byte) bool {
	return bytes.HasPrefix(data, []byte{0xFF, 0xFE}) || bytes.HasPrefix(data, []byte{0xFE, 0xFF})
}

func refuseUTF16(at finding.Place) finding.Finding {
	return at.Errorf("OLM and opm cannot read UTF-16").WithRemedy("Save the file as UTF-8.")
}

// isBlank reports whether data holds only separators, comments and directives.
func isBlank(data []byte) bool {
	for line := range bytes.Lines(yamldoc.UTF8(data)) {
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("---")))
		if len(line) > 0 && line[0] != '#' && line[0] != '%' {
			return false
		}
	}
	return true
}

// isMarkedJSONStream reports whether data is a byte-order mark, then several JSON objects.
func isMarkedJSONStream(data []byte) bool {
	text := yamldoc.UTF8(data)
	hasMark := len(text) < len(data)
	if !hasMark || !yamldoc.IsJSON(text) {
		return false
	}

	objects := 0
	for range catalogLimits.Budget().Documents(text) {
		objects++
		if objects > 1 {
			return true
		}
	}
	return false
}
