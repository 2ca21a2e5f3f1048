package crd

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

const seed = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: a
spec:
  names: {kind: A}
  versions:
  - name: v1
    storage: true
    schema:
      openAPIV3Schema:
`

func seedWith(schema string) string {
	return seed + "        " + strings.ReplaceAll(schema, "\n", "\n        ") + "\n"
}

// FuzzForBundle reads the edited lines again: they must hold the pruned tree, and the annotation.
func FuzzForBundle(f *testing.F) {
	f.Add(seedWith("type: object\nunknown:\n  a: b\nitems:\n- nope: 1"))
	f.Add(seedWith("type: object\nunknown:\n- a: b\nitems:\n- type: string\n  nope: 1"))
	f.Add(seedWith("title: |\n  a\n\n# b\nnope: [c,\n  \"d\n  e\"]\nproperties:\n  f: &f\n    g: 1\n    not: {}\n  h: *f"))
	f.Add(strings.Replace(seedWith("nope: >-\n  a\ntitle: 'b'"), "metadata:\n", "metadata:\r\n  annotations:\r\n    a: b\r\n", 1))
	f.Add(strings.Replace(seedWith("type: object"), "kind: A", "kind: 0", 1))

	f.Fuzz(func(t *testing.T, text string) {
		edited, err := editWhole([]byte(text))
		requireSameInHalves(t, text, edited, err)
		if err != nil {
			return
		}
		reread, err := Parse(edited.Text)
		if err != nil {
			t.Fatalf("the edited CRD does not parse: %v\n%s", err, edited.Text)
		}

		if yamldoc.Get(reread.root, "metadata", "annotations", keepKey) == nil {
			t.Errorf("Helm is not told to keep it:\n%s", edited.Text)
		}
		if reread.Name != edited.Name || !sameButForSpace(yamldoc.Get(edited.root, "spec"), yamldoc.Get(reread.root, "spec")) {
			t.Errorf("more changed than was meant:\n%s", edited.Text)
		}
		isRefusal := func(c Change) bool { return strings.HasPrefix(c.What, "cannot be read as a CRD") }
		if changes := slices.DeleteFunc(Compare([]CRD{reread}, []CRD{reread}), isRefusal); len(changes) > 0 {
			t.Errorf("it differs from itself: %v", changes)
		}
	})
}

// requireSameInHalves cuts even a small text, which ForBundle would not.
func requireSameInHalves(t *testing.T, text string, whole CRD, wholeErr error) {
	at := strings.Index(text, "\nspec:\n") + 1
	if at == 0 {
		return
	}
	halved, err := editHalves(yamldoc.Halves{Head: []byte(text[:at]), Spec: []byte(text[at:])})
	if err != nil {
		return
	}
	if wholeErr != nil || !bytes.Equal(halved.Text, whole.Text) {
		t.Errorf("in halves it becomes:\n%s\nand whole (%v):\n%s", halved.Text, wholeErr, whole.Text)
	}
}

// sameButForSpace allows for the trailing spaces that ForBundle takes off every line.
func sameButForSpace(a, b *yaml.Node) bool {
	if a == nil || b == nil {
		return a == b
	}
	squeezed := func(text string) string { return strings.Join(strings.Fields(text), "") }
	return a.Kind == b.Kind && squeezed(a.Value) == squeezed(b.Value) && slices.EqualFunc(a.Content, b.Content, sameButForSpace)
}
