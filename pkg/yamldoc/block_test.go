package yamldoc

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"
)

const schema = `# A comment.
spec:
  first:
    type: object
    description: |+
      Looks like a key:
        but: is text

    required:
    - name
    properties:
      name:
        type: "a long
          string"
        enum: [a, "b c", {é: 1}]
        'quoted key': 'it''s # no comment

          and goes on '
        "escapes": "\t\u00e9\x41\"\
          \ joined"
        é: a plain text

          that goes on # and ends
        words:
        - true
        - Null
        - 1.60
        - -1
        - 2026-01-01
        -
        - - {}
          - []
        <<:
          merged: |2-
              indented
            	tab
  list:
    - name: v1
      schema:
        type: object
        empty:
        more: >-
          folded

          and
            not
          text
  last:
    type: object
    properties:
      name:
        type: string
`

// readsTheSame reports whether a blockParser read all of the text.
func readsTheSame(t *testing.T, text []byte) bool {
	t.Helper()
	p := newBlockParser(text, true)
	var roots []*yaml.Node
	for root := p.document(); root != nil; root = p.document() {
		roots = append(roots, root)
	}
	requireTreesOfLibrary(t, text[:p.next], roots)
	return !p.gaveUp
}

func requireTreesOfLibrary(t *testing.T, text []byte, roots []*yaml.Node) {
	t.Helper()
	var want []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			t.Fatalf("the library says %v of:\n%s", err, text)
		}
		want = append(want, document.Content[0])
	}

	for _, root := range want {
		dropComments(root)
	}
	if !reflect.DeepEqual(want, roots) {
		t.Fatalf("-library +ours:\n%s\nof:\n%s", cmp.Diff(want, roots), text)
	}
}

func dropComments(node *yaml.Node) {
	node.HeadComment, node.LineComment, node.FootComment = "", "", ""
	for _, child := range node.Content {
		dropComments(child)
	}
}

var typos = []string{
	"", "x:", "- y", "- z:", "a: &a 1", "b: *a", "# c", "---", "...", "'", `q: "`, "{", "}", "k: |", "k: |2", "? k", ": v", "\tt", "!!map", "text",
	"spec:", "kind: Secret", "-", "k: >+", "k: v: w", "k: [a", "[a]: b", `k: "a\`, "k: v #", "k:v", "\t# c", "k: 'a' b",
}

// withTypos changes the content or the indentation of a few lines.
func withTypos(random *rand.Rand, text string) []byte {
	lines := strings.Split(text, "\n")
	for range 1 + random.IntN(3) {
		at := random.IntN(len(lines))
		content := strings.TrimLeft(lines[at], " ")
		indent := len(lines[at]) - len(content)
		if random.IntN(3) == 0 {
			indent = random.IntN(12)
		}
		if random.IntN(4) > 0 {
			content = typos[random.IntN(len(typos))]
		}
		lines[at] = strings.Repeat(" ", indent) + content
	}
	return []byte(strings.Join(lines, "\n"))
}

func TestTheBlockParserAgreesWithTheLibrary(t *testing.T) {
	if !readsTheSame(t, []byte(schema)) {
		t.Fatal("the schema is left to the library")
	}

	random := rand.New(rand.NewPCG(1, 2))
	read := 0
	const rounds = 5000
	for range rounds {
		if readsTheSame(t, withTypos(random, schema)) {
			read++
		}
	}
	if read < rounds/20 {
		t.Errorf("only %d texts were read", read)
	}
}

func TestTheLibraryTakesOverAtTheRightLine(t *testing.T) {
	const text = "a: 1\n---\nb: &x 2\nc: *x\n---\nd: 4\n"
	roots, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	requireTreesOfLibrary(t, []byte(text), roots)

	if _, err := Parse([]byte("a: 1\n---\nb: 2\nc: d: e\n")); err == nil || !strings.HasPrefix(err.Error(), "line 4:") {
		t.Errorf("got %v", err)
	}
}

func FuzzBlockParser(f *testing.F) {
	f.Add([]byte(schema))
	f.Add([]byte("---\n- a: b\n  c: >\n   d\n\n---\n'e': \"f\n  g\"\n"))
	f.Add([]byte(crdHead + schema))
	f.Fuzz(func(t *testing.T, text []byte) {
		if len(text) > 0 {
			readsTheSame(t, text)
			readInHalves(t, text)
		}
	})
}
