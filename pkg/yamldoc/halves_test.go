package yamldoc

import (
	"math/rand/v2"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

const crdHead = `kind: CustomResourceDefinition
metadata:
  labels:
    chart: one
  annotations:
    note: |
      text
`

// readInHalves gives nil if the text cannot be read so, and fails the test if it reads otherwise than the whole.
func readInHalves(t *testing.T, text []byte) *yaml.Node {
	t.Helper()
	halves, isCut := cutAtSpec(text)
	if !isCut {
		return nil
	}
	root := halves.parse()
	if root != nil {
		requireTreesOfLibrary(t, text, []*yaml.Node{root})
	}
	return root
}

func TestHalvesReadAsTheWholeDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	cut := 0
	const rounds = 3000
	for range rounds {
		if readInHalves(t, withTypos(random, crdHead+schema)) != nil {
			cut++
		}
	}
	if cut < rounds/20 {
		t.Errorf("only %d texts were cut", cut)
	}
}

func TestOnlyCRDsShareASpecAndOnlyAtTheSameLine(t *testing.T) {
	specWith := func(old, changed string) *yaml.Node {
		return Get(readInHalves(t, []byte(strings.Replace(crdHead, old, changed, 1)+schema)), "spec")
	}

	first := specWith("one", "one")
	if first == nil || specWith("one", "two") != first {
		t.Error("another label has the spec parsed again")
	}
	if moved := specWith("one", "one\n    more: label"); moved == nil || moved.Line != first.Line+1 {
		t.Errorf("a line further down, the spec is %+v", moved)
	}
	if specWith("CustomResourceDefinition", "Deployment") != nil {
		t.Error("a Deployment shares nodes, which its readers may change")
	}
}
