package rules

import (
	"bytes"
	"path"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

// refusedText pairs what may stand nowhere in a file with yamllint's rule against it.
var refusedText = []struct{ text, rule string }{
	{"\r\n", "new-lines refuses CRLF"},
	{" \n", "trailing-spaces refuses a space at the end of a line"},
	{"\n\n\n\n", "empty-lines refuses more than two blank lines"},
}

func checkYAMLStyle(b *load.Bundle) []finding.Finding {
	var found []finding.Finding
	for _, f := range b.Files() {
		extension := path.Ext(f.Path)
		isYAML := extension == ".yaml" || extension == ".yml"
		if isYAML && len(f.Data) > 0 {
			found = append(found, styleFaults(f)...)
		}
	}
	return found
}

// styleFaults names the first line at which each of yamllint's rules fails.
func styleFaults(f *load.File) []finding.Finding {
	var found []finding.Finding
	report := func(offset int, rule string) {
		found = append(found, f.AtOffset(f.Data, offset).Warnf("yamllint's rule %s", rule))
	}

	for _, refused := range refusedText {
		if offset := bytes.Index(f.Data, []byte(refused.text)); offset >= 0 {
			report(offset, refused.rule)
		}
	}

	end := len(f.Data) - 1
	switch {
	case !bytes.HasSuffix(f.Data, []byte("\n")):
		report(end, "new-line-at-end-of-file wants one")
	case bytes.HasSuffix(f.Data, []byte("\n\n")):
		report(end, "empty-lines refuses a blank line at the end")
	}
	return found
}
