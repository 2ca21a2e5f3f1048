package yamldoc

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestFormsReadAlike(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String("a:\n  b: é/😀\n")
	for _, text := range []string{
		"a:\n  b: é/😀\n", "\ufeffa:\r\n  b: 'é/😀'\r\n", "# One.\n---\n---\na: {b: é/😀}\n---\n# Two.\n", wide,
		"x: &x {b: é/😀}\na:\n  <<: [*x, {b: other}]\n", `{"a": {"b": "\u00e9\/\ud83d\ude00"}}`, "\ufeff{\n\t\"a\": {\"b\": \"é/😀\"}\n}", `{"a": {b: é/😀}}`,
	} {
		root, err := ParseOne([]byte(text))
		if got := Get(root, "a", "b"); err != nil || got == nil || got.Value != "é/😀" {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
}

func TestLines(t *testing.T) {
	for _, text := range []string{
		"first: 0\n---\nspec:\n  list:\n  - a\n  - x.y: 1\n    z: 2\n",
		"{\"first\": 0}\n\n{\"spec\": {\n\"list\": [\n\"a\",\n{\"x.y\": 1,\n\"z\": 2}]}}",
	} {
		roots, err := Parse([]byte(text))
		if err != nil || len(roots) != 2 {
			t.Fatalf("%q gives %d documents, %v", text, len(roots), err)
		}
		for path, want := range map[string]int{"": 3, "spec.list": 4, "spec.list[1][x.y]": 6, `spec.list.1.x\.y`: 6, "spec.list[1].z.deeper": 7, "spec.list[2].z": 4} {
			if got := Line(roots[1], path); got != want {
				t.Errorf("%s is on line %d of %q, not %d", path, want, text, got)
			}
		}
	}
}

func aliasBomb() string {
	text := "a0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		text += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", i, i, i-1, i-1)
	}
	return text
}

func TestRefusals(t *testing.T) {
	for _, tc := range []struct{ text, want string }{
		{"# Nothing.\n", "the file is empty"},
		{"a: 1\n---\nb: 2\n", "line 3: a second document starts"},
		{"a: 1\n\tb: 2\n", "line 2: found a tab"},
		{"{\"a\": 1,\n\"b\": [\n", "line 2: the JSON ends"},
		{"{\"a\": 1}\n\n{\"b\":\n2 3}", "line 4: invalid character '3'"},
		{"a:\n\tb: 2\n", "line 2 is indented with a tab"},
		{"a:\u00a0b\nc: d\n", "line 1 has a no-break space"},
		{"```yaml\na: b\n```\n", "line 1 is a Markdown fence"},
		{"a: b\n<<<<<<< ours\nc: d\n", "line 2 starts a merge conflict"},
		{"a: b\n{{- if .c }}\nc: d\n", "line 2 is a template"},
		{"a: &a [*a]", "nested deeper than the limit of 200"},
		{strings.Repeat("[", 300) + strings.Repeat("]", 300), "nested deeper than the limit of 200"},
		{strings.Repeat("[", 100_000), "nested deeper than the limit of 200"},
		{strings.Repeat(`{"a":`, 300) + "1" + strings.Repeat("}", 300), "nested deeper than the limit of 200"},
		{strings.Repeat("---\n", MaxDocuments+1), "more than the limit of 200000 documents"},
		{aliasBomb(), "more than the limit of 2000000 values"},
		{"a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 100) + "]", "more than the limit of 64 MiB of text"},
	} {
		_, err := ParseOne([]byte(tc.text))
		if _, placed := errors.AsType[*Error](err); !placed || !strings.Contains(err.Error(), tc.want) || IsLimit(err) != strings.Contains(tc.want, "limit") {
			t.Errorf("%.40q gives %v, want %s", tc.text, err, tc.want)
		}
	}
}

func TestDenseInputIsRefusedBeforeItIsBuilt(t *testing.T) {
	for _, text := range []string{
		strings.Repeat("- a\n", MaxNodes+1), "[" + strings.Repeat("a,", MaxNodes) + "]", strings.Repeat("?\n", MaxNodes),
		`{"a":[` + strings.Repeat("0,", MaxNodes) + "0]}", strings.Repeat(" ", MaxBytes+1),
	} {
		data := []byte(text)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Parse(data)
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), "the limit of") || used > 32<<20 {
			t.Errorf("%.20q gives %v after allocating %d MiB", text, err, used>>20)
		}
	}
}

func TestABudgetSpansFiles(t *testing.T) {
	budget := NewBudget(5, MaxBytes)
	for _, wantSpent := range []bool{false, true} {
		for _, err := range budget.Documents([]byte("a: 1")) {
			if (err != nil) != wantSpent || budget.Spent() != wantSpent {
				t.Errorf("got %v, want spent to be %t", err, wantSpent)
			}
		}
	}
}
