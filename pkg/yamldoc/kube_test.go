package yamldoc

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"
)

var kubeSamples = []string{
	"a: [yes, No, on, OFF, y, 'yes', !!str on, true, ~, null, '', 2026-01-01, 12:30]",
	"a: [1.60, 1.0, 010, 0o10, 0x1F, 1_000, -0b11, 1e3, .5, +1, 1.2.3, 18446744073709551615]",
	"{y: 1, 1.50: 2, 7: 3, 'n': 4}",
	"a: |\n  line \"one\"\n  \\ two\t\nb: >\n  fol\n  ded\nc: \"\\0\\e\\u2028\"\nd: !!binary aGk=",
	"base: &b {x: 1, z: {deep: 1}}\na: {<<: *b, z: {other: 2}}\nb: {x: 0, <<: [*b, {x: 3, w: 4}]}",
	"a: {b: 1}\na: {c: 2}",
	`{"a": [1, 2.50, -1e2, true, null, "\u0041", {}, []]}`,
}

func TestJSONAgreesWithKubernetes(t *testing.T) {
	for _, text := range kubeSamples {
		root, err := ParseOne([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		var got, want any
		ours, err := JSON(root)
		if err != nil || json.Unmarshal(ours, &got) != nil || yaml.Unmarshal([]byte(text), &want) != nil {
			t.Fatalf("%s gives %s, %v", text, ours, err)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", text, diff)
		}
	}
}

type inner struct {
	Version string `json:"version"`
}

type outer struct {
	inner
	Count  int               `json:"count"`
	Ready  bool              `json:"ready"`
	Labels map[string]string `json:"labels"`
	Items  []*inner          `json:"items"`
	Raw    json.RawMessage   `json:"raw"`
}

func decode(text string) (value outer, notes []Note, err error) {
	root, err := ParseOne([]byte(text))
	if err == nil {
		notes, err = Decoder{}.Decode(root, &value)
	}
	return value, notes, err
}

func TestDecodeKeepsSpellingAndNotesIt(t *testing.T) {
	got, notes, err := decode("version: 1.60\nREADY: yes\nlabels: {on: no}\nitems:\n- edition: a\ncount: 1\ncount: 2\nraw: 1.60\n")
	if err != nil {
		t.Fatal(err)
	}
	want := outer{inner{"1.60"}, 2, true, map[string]string{"true": "no"}, []*inner{{}}, json.RawMessage("1.6")}
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(outer{})); diff != "" {
		t.Error(diff)
	}
	var lines []string
	for _, n := range notes {
		lines = append(lines, fmt.Sprintf("%d %s %s/%s %v", n.Node.Line, []string{"text", "key", "unknown", "repeated"}[n.Quirk], n.Text, n.Read, n.Known))
	}
	wantLines := []string{"7 repeated count/ []", "1 text 1.60/1.6 []", "3 key on/true []", "3 text no/false []", "5 unknown edition/ [version]"}
	if diff := cmp.Diff(wantLines, lines); diff != "" {
		t.Error(diff)
	}
}

func TestDecodeNamesTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"- a":                      "line 1: the document must be a mapping, not a list",
		"\nitems: {a: b}":          "line 2: items must be a list, not a mapping",
		"items:\n- {}\n- a":        "line 3: each item of items must be a mapping, not a single value",
		"\nready: 'true'":          `line 2: ready must be true or false, not "true"`,
		"\ncount: many":            `line 2: count must be a number, not "many"`,
		"\ncount: 1.5":             "line 2: count cannot be number 1.5",
		"\nraw: .inf":              "line 2: .inf has no form in JSON",
		"\nraw: {{ .Values.raw }}": "line 2: a key must be text; if this is a template, render it first",
	} {
		if _, _, err := decode(text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range kubeSamples {
		f.Add([]byte(text), "a[0].b")
	}
	f.Fuzz(func(t *testing.T, data []byte, path string) {
		roots, _ := Parse(data)
		for _, root := range roots {
			if out, err := JSON(root); err == nil && !json.Valid(out) {
				t.Errorf("not JSON: %s", out)
			}
			if line := Line(root, path); line < 1 {
				t.Errorf("line %d", line)
			}
			_, _ = Decoder{}.Decode(root, &outer{})
		}
	})
}
