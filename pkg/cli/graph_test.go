package cli_test

import (
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/agones-operator/agones-olm/test/fixture"
)

// unrulyCatalog has names that would start a line of their own, steer a terminal or command a CI runner.
const unrulyCatalog = `
{"schema": "olm.package", "name": "::op\nforged", "defaultChannel": "a\nforged\u001b[2J"}
{"schema": "olm.channel", "package": "::op\nforged", "name": "a\nforged\u001b[2J", "entries": [
  {"name": "b\nforged\u202e", "replaces": "##vso[c]", "skips": ["##[d]\t"], "skipRange": "\nforged"}]}
`

func TestGraphPrintsACatalogsNamesAsText(t *testing.T) {
	catalog := filepath.Join(t.TempDir(), "catalog.json")
	fixture.WriteFile(t, catalog, unrulyCatalog)

	for flags, status := range map[string]int{
		"-o text":          0,
		"-o mermaid":       0,
		"-o svg":           0,
		"--from 1.0.0":     0,
		"--from absent":    1,
		"--channel absent": 1,
		"--package absent": 2,
	} {
		o := execute(t, append([]string{"graph", catalog}, strings.Fields(flags)...)...)
		printed := "\n" + o.stdout + o.stderr
		if o.status != status || !strings.Contains(printed, "nforged") {
			t.Errorf("%s: want status %d and the names spelt out; got %d and %q", flags, status, o.status, printed)
		}

		for _, obeyed := range []string{"\nforged", "\n::", "##[", "##vso["} {
			if strings.Contains(printed, obeyed) {
				t.Errorf("%s: printed %q in %q", flags, obeyed, printed)
			}
		}
		if strings.ContainsFunc(printed, func(c rune) bool { return c != '\n' && !unicode.IsGraphic(c) }) {
			t.Errorf("%s: printed a control character in %q", flags, printed)
		}
	}
}
