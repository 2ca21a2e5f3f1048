package yamldoc

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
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
        enum: [a,
          b]
  list:
    - name: v1
      schema:
        type: object
        empty:
        more: >-
          folded
          text
  last:
    type: object
    properties:
      name:
        type: string
`

// readsTheSame reports whether the text could be read in pieces at all.
func readsTheSame(t *testing.T, text []byte) bool {
	t.Helper()
	cut, err := parseInPieces(text, 1)
	if err == nil {
		requireTreeOfWhole(t, text, cut)
	}
	return err == nil
}

func requireTreeOfWhole(t *testing.T, text []byte, cut *yaml.Node) {
	t.Helper()
	var whole, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&whole); err != nil || !errors.Is(decoder.Decode(&second), io.EOF) {
		t.Fatalf("only pieces can be read (%v) of:\n%s", err, text)
	}
	comments := cmpopts.IgnoreFields(yaml.Node{}, "HeadComment", "LineComment", "FootComment")
	if diff := cmp.Diff(whole.Content[0], cut, comments); diff != "" {
		t.Fatalf("-whole +pieces:\n%s\nof:\n%s", diff, text)
	}
}

var typos = []string{
	"", "x:", "- y", "- z:", "a: &a 1", "b: *a", "# c", "---", "...", "'", `q: "`, "{", "}", "k: |", "k: |2", "? k", ": v", "\tt", "!!map", "text",
	"spec:", "kind: Secret",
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

func TestPiecesReadAsTheWholeDoes(t *testing.T) {
	if !readsTheSame(t, []byte(schema)) {
		t.Fatal("the schema is not cut")
	}

	random := rand.New(rand.NewPCG(1, 2))
	cut := 0
	const rounds = 5000
	for range rounds {
		if readsTheSame(t, withTypos(random, schema)) {
			cut++
		}
	}
	if cut < rounds/20 {
		t.Errorf("only %d texts were cut", cut)
	}
}

func TestACallerMayChangeItsTree(t *testing.T) {
	first, err := parseInPieces([]byte(schema), 1)
	if err != nil {
		t.Fatal(err)
	}
	Get(first, "spec", "last", "type").Value = "changed"
	clear(Get(first, "spec", "first").Content)
	readsTheSame(t, []byte(schema))
}

func FuzzPieces(f *testing.F) {
	f.Add([]byte(schema))
	f.Add([]byte(crdHead + schema))
	f.Fuzz(func(t *testing.T, text []byte) {
		if len(text) > 0 {
			readsTheSame(t, text)
			readInHalves(t, text)
		}
	})
}
