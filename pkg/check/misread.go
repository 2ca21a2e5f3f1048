package check

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/agones-operator/agones-olm/pkg/internal/yamldoc"
)

// misreading finds the forms of a file that we read as meant, and Kubernetes's reader in OLM and opm does not.
// That reader cuts at "---" lines before it parses, and gives an empty piece to its caller as an empty object.
// Of a bundle's file only the first piece is used.
func misreading(file string, data []byte, firstOnly bool) []Finding {
	start := place{file, 1}
	if bytes.HasPrefix(data, []byte{0xFF, 0xFE}) || bytes.HasPrefix(data, []byte{0xFE, 0xFF}) {
		return []Finding{start.errorf("OLM and opm cannot read UTF-16").remedy("Save the file as UTF-8.")}
	}
	text := yamldoc.UTF8(data)
	if len(text) < len(data) && !firstOnly && yamldoc.IsJSON(text) && severalJSONObjects(text) {
		return []Finding{start.errorf("after a byte-order mark, OLM and opm read only the first JSON object of a file").
			remedy("Save the file as UTF-8 without a byte-order mark.")}
	}
	if !bytes.Contains(data, []byte("\n---")) && !bytes.HasPrefix(data, []byte("--- ")) && len(data) > 0 && !blank(text) {
		return nil
	}
	var found []Finding
	pieces, line := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(data))), 1
	for {
		piece, err := pieces.Read()
		switch {
		case errors.Is(err, io.EOF):
			return found
		case err != nil:
			return append(found, place{file, line}.errorf("OLM and opm stop at a --- that has text after it: %v", err).
				remedy("Put --- on a line of its own."))
		case blank(yamldoc.UTF8(piece)) && firstOnly:
			return []Finding{start.errorf("OLM reads only the first document of a file, and this one's is empty: a comment or a blank line before --- counts as a document").
				remedy("Remove the first ---, or move it to line 1. Delete a file that holds only comments.")}
		case blank(yamldoc.UTF8(piece)):
			found = append(found, place{file, line}.errorf(`opm takes this empty document for an object that is "missing root schema field": a comment or a blank line next to --- counts as a document`).
				remedy("Remove the spare ---, or move the comment into a document."))
		}
		if firstOnly {
			return found
		}
		line += bytes.Count(piece, []byte("\n")) + 1
	}
}

func blank(text []byte) bool {
	for line := range bytes.Lines(text) {
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("---")))
		if len(line) > 0 && line[0] != '#' && line[0] != '%' {
			return false
		}
	}
	return true
}

func severalJSONObjects(text []byte) bool {
	objects := 0
	for range catalogLimits.budget().Documents(text) {
		if objects++; objects > 1 {
			return true
		}
	}
	return false
}
