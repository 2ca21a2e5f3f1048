package diff_test

import (
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/diff"
)

func TestTextSpellsOutControlCharacters(t *testing.T) {
	before := content{crds: []crd.CRD{definition(t, "servers", "{}")}}
	after := content{
		defaults: config.Values{"a\n  + forged\x1b[2J": "b\u202e"},
		crds:     []crd.CRD{definition(t, "servers", `{"c\r\td": {}}`)},
	}

	expectText(t, from(compare(t, before, after).Text(), "Values"), `  + a\n  + forged\x1b[2J: "b\u202e"

CRDs
  ~ servers v1.spec.c\r\td: field added
`)
}

func TestMarkdownKeepsANameInItsCell(t *testing.T) {
	for name, want := range map[string]string{
		"<b>*a*</b>":   "`<b>*a*</b>`",
		"a|b":          "`a\\|b`",
		`a\|<b>`:       "`a\\x5c\\|<b>`",
		"`a``":         "``` `a`` ```",
		"a\r\n# b\x1b": "`a\\r\\n# b\\x1b`",
	} {
		markdown := compare(t, content{}, content{defaults: config.Values{name: 1}}).Document().Markdown()

		row, _, _ := strings.Cut(from(markdown, "|---|---|---|"), "\n")
		expectText(t, row, "| "+want+" |  | `1` |")
	}
}

func TestTheDisplayNameStaysText(t *testing.T) {
	to := side(t, 1, content{})
	to.Config.CSV.DisplayName = "<i>[a](b)</i> *c*\n"
	report := diff.Compare(side(t, 0, content{}), to)

	title, _, _ := strings.Cut(report.Text(), "\n")
	expectText(t, title, `<i>[a](b)</i> *c*\n 1.0.0 to 1.1.0`)

	title, _, _ = strings.Cut(report.Document().Markdown(), "\n")
	expectText(t, title, `## \<i\>\[a\](b)\</i\> \*c\*\\n 1.0.0 to 1.1.0`)
}
