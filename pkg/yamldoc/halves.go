package yamldoc

import (
	"bytes"
	"crypto/sha256"
	"iter"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/memo"
)

// A large CRD mostly differs from the last version's only in its labels. So it is cut before its spec, and whatever is
// worked out from the second half is worked out once.

// mostBytesToShare bounds the memory that shared results hold.
const mostBytesToShare = 2 << 20

// SharedSpecs is how many specs are worth remembering: the large CRDs of two versions.
const SharedSpecs = 6

// Halves is a Kubernetes object's text, cut before the line "spec:".
type Halves struct{ Head, Spec []byte }

// SpecDigest identifies the text of a second half.
type SpecDigest [sha256.Size]byte

// CutAtSpec cuts only a text that is large enough for that to pay.
func CutAtSpec(text []byte) (Halves, bool) {
	if len(text) < largeFile || len(text) > mostBytesToShare {
		return Halves{}, false
	}
	return cutAtSpec(text)
}

func cutAtSpec(text []byte) (Halves, bool) {
	at := bytes.Index(text, []byte("\nspec:\n")) + 1
	return Halves{Head: text[:at], Spec: text[at:]}, at > 0
}

// Digest is that of the second half.
func (h Halves) Digest() SpecDigest { return sha256.Sum256(h.Spec) }

// placedSpec is a second half, and the number of lines before it.
type placedSpec struct {
	digest SpecDigest
	after  int
}

var specTrees = memo.NewRecent[placedSpec, *yaml.Node](SharedSpecs)

// ParseShared is Parse for a caller that changes no node of a CRD, which it may then share with others.
func ParseShared(data []byte) ([]*yaml.Node, error) {
	return collect(NewBudget(MaxNodes, MaxBytes).SharedDocuments(data))
}

// SharedDocuments is to Documents as ParseShared is to Parse.
func (b *Budget) SharedDocuments(data []byte) iter.Seq2[*yaml.Node, error] {
	halves, isCut := CutAtSpec(data)
	if !isCut || checkDensity(data, b.documentNodes) != nil {
		return b.Documents(data)
	}
	root := halves.parse()
	if root == nil {
		return b.Documents(data)
	}

	return func(yield func(*yaml.Node, error) bool) { yield(root, b.charge(root)) }
}

// parse returns nil unless the text is a CRD that a blockParser can read. The second half's nodes are shared with other callers.
func (h Halves) parse() *yaml.Node {
	head := onlyMapping(h.Head, 0)
	if head == nil || !isCRD(head) {
		return nil
	}

	key := placedSpec{h.Digest(), linesIn(h.Head)}
	spec, _ := specTrees.Get(key, func() (*yaml.Node, error) { return onlyMapping(h.Spec, key.after), nil }) // it cannot fail
	if spec == nil || Get(spec, "kind") != nil {
		return nil
	}

	head.Content = slices.Concat(head.Content, spec.Content)
	return head
}

// onlyMapping returns nil unless the text is one mapping that is not indented.
func onlyMapping(text []byte, linesBefore int) *yaml.Node {
	p := newBlockParser(text, true)
	p.number = linesBefore
	root := p.document()
	if root == nil || root.Kind != yaml.MappingNode || root.Column != 1 || p.next < len(text) {
		return nil
	}
	return root
}

func isCRD(root *yaml.Node) bool {
	kind := Get(root, "kind")
	return kind != nil && kind.Value == "CustomResourceDefinition"
}
