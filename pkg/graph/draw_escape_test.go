package graph_test

import (
	"encoding/xml"
	"testing"

	"github.com/blang/semver/v4"
	"github.com/google/go-cmp/cmp"

	"github.com/agones-operator/agones-olm/pkg/graph"
)

// unruly has a character that steers a terminal in each name that a catalog can give.
func unruly() graph.Package {
	first := graph.Entry{Name: "a\tb", Replaces: "gone\r"}
	second := graph.Entry{
		Name:      "c",
		Version:   semver.MustParse("1.0.0"),
		Release:   "1\u202e",
		Replaces:  first.Name,
		Skips:     []string{"d\v"},
		SkipRange: "<1\a",
	}
	return graph.Package{Name: "op\x1b", Channels: []graph.Channel{
		{Name: "all\n", Entries: []graph.Entry{first, second}},
		{Name: "part\x00", Entries: []graph.Entry{second}},
	}}
}

func expectEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestTextSpellsOutControlCharacters(t *testing.T) {
	expectEqual(t, graph.Text(unruly()), `op\x1b, channel all\n
  VERSION               REPLACES  SKIPS  SKIPRANGE  ALSO IN
  1.0.0-1\u202e (head)  a\tb      d\v    <1\a       part\x00
  a\tb                  gone\r    -      -          -

`)
}

func TestHopsSpellOutControlCharacters(t *testing.T) {
	channel := unruly().Channels[0]

	expectEqual(t, graph.UpgradePath(channel, channel.Entries[0]), `OLM v0, channel all\n: 0.0.0 -> 1.0.0-1\u202e (the head)
OLM v1, channel all\n: 0.0.0 -> 1.0.0-1\u202e (the head)
`)
}

func TestMermaidSpellsOutControlCharacters(t *testing.T) {
	expectEqual(t, graph.Mermaid(unruly()), `flowchart TB
  subgraph c0["op#92;x1b: all#92;n"]
    c0n0["gone#92;r (missing)"]
    c0n1["a#92;tb"]
    c0n2["1.0.0-1#92;u202e (head)<br>part#92;x00"]
    c0n0 --> c0n1
    c0n1 --> c0n2
  end
`)
}

func TestMermaidTakesNoNameForMarkup(t *testing.T) {
	for name, want := range map[string]string{
		`"]<b>&`:       "#34;#93;#60;b#62;#38;",
		"#lt;":         "#35;lt#59;",
		"%%{init: 1}%": "#37;#37;#123;init#58; 1#125;#37;",
		"`*a* _b_`":    "#96;#42;a#42; #95;b#95;#96;",
		"$$x$$":        "#36;#36;x#36;#36;",
		"fa:fa-car":    "fa#58;fa-car",
		"naïve-v1.2+3": "naïve-v1.2+3",
	} {
		p := graph.Package{Name: name, Channels: []graph.Channel{{Name: name}}}

		expectEqual(t, graph.Mermaid(p), "flowchart TB\n  subgraph c0[\""+want+": "+want+"\"]\n  end\n")
	}
}

func TestSVGHoldsEveryNameAsText(t *testing.T) {
	p := unruly()
	p.Name += `"]<script>&`
	p.Channels = append(p.Channels, graph.Channel{Name: "empty"})

	var picture struct {
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal([]byte(graph.SVG(p)), &picture); err != nil {
		t.Fatal(err)
	}

	const legendTexts = 4
	names := picture.Texts[:len(picture.Texts)-legendTexts]
	expectEqual(t, names, []string{
		`op\x1b"]<script>&, channel all\n`, `gone\r`, `a\tb`, `1.0.0-1\u202e`, `part\x00`,
		`op\x1b"]<script>&, channel empty`,
	})
}
