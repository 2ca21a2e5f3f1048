package graph_test

import (
	"testing"

	"github.com/blang/semver/v4"

	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/version"
)

func ours() graph.Package {
	return graph.Layout("op", []version.Version{{Major: 1, Minor: 1}, {Major: 1, Minor: 2}, {Major: 1, Minor: 2, Patch: 1}})
}

func TestText(t *testing.T) {
	want := `op, channel stable (default)
  VERSION       REPLACES  SKIPS  SKIPRANGE       ALSO IN
  1.2.1 (head)  1.2.0     -      >=1.1.0 <1.2.1  stable-v1.2
  1.2.0         1.1.0     -      >=1.1.0 <1.2.0  stable-v1.2
  1.1.0         -         -      >=1.0.0 <1.1.0  stable-v1.1

`
	if got := graph.Text(ours()); got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestMermaidHasTheHopsThatClustersTake(t *testing.T) {
	want := `flowchart TB
  subgraph c0["op: stable (default)"]
    c0n0["1.1.0<br>stable-v1.1"]
    c0n1["1.2.0<br>stable-v1.2"]
    c0n2["1.2.1 (head)<br>stable-v1.2"]
    c0n0 --> c0n1
    c0n1 --> c0n2
    c0n0 -. skipRange .-> c0n2
  end
`
	if got := graph.Mermaid(ours()); got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestHopsShowWhoIsStranded(t *testing.T) {
	c := graph.Channel{Name: "c", Entries: []graph.Entry{
		{Name: "a", Version: semver.MustParse("1.4.0")},
		{Name: "b", Version: semver.MustParse("1.4.1"), Skips: []string{"a"}},
		{Name: "c", Version: semver.MustParse("1.4.2"), Skips: []string{"b"}},
	}}
	want := "OLM v0, channel c: 1.4.0 (stranded before the head)\nOLM v1, channel c: 1.4.0 -> 1.4.1 -> 1.4.2 (the head)\n"
	if got := graph.UpgradePath(c, c.Entries[0]); got != want {
		t.Errorf("got:\n%s", got)
	}
}
