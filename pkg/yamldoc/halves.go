package yamldoc

import (
	"bytes"
	"hash/maphash"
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

// SpecDigest identifies the text of a second half, in this process. Its seeds are secret, so nobody can make two collide.
type SpecDigest [2]uint64

var digestSeeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

// CutAtSpec cuts only a text that is large enough for that to pay.
func CutAtSpec(text []byte) (Halves, bool) {
	if len(text) < leastBytesToCut || len(text) > mostBytesToShare {
		return Halves{}, false
	}
	return cutAtSpec(text)
}

func cutAtSpec(text []byte) (Halves, bool) {
	at := bytes.Index(text, []byte("\nspec:\n")) + 1
	return Halves{Head: text[:at], Spec: text[at:]}, at > 0
}

// Digest is that of the second half.
func (h Halves) Digest() SpecDigest {
	return SpecDigest{maphash.Bytes(digestSeeds[0], h.Spec), maphash.Bytes(digestSeeds[1], h.Spec)}
}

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
	root, err := halves.parse(leastPieceLines)
	if err != nil {
		return b.Documents(data)
	}

	return func(yield func(*yaml.Node, error) bool) { yield(root, b.charge(root)) }
}

// parse is parseInPieces for the whole text of a CRD. The second half's nodes are shared with other callers.
func (h Halves) parse(leastLines int) (*yaml.Node, error) {
	// After that marker, the spec would belong to no document.
	if bytes.Contains(h.Head, []byte("\n...")) {
		return nil, errUncut
	}
	head, err := parseInPieces(h.Head, leastLines)
	if err != nil || head.Column != 1 || !isCRD(head) {
		return nil, errUncut
	}

	key := placedSpec{h.Digest(), linesIn(h.Head)}
	spec, err := specTrees.Get(key, func() (*yaml.Node, error) {
		return parseInPieces(slices.Concat(bytes.Repeat([]byte("\n"), key.after), h.Spec), leastLines)
	})
	if err != nil || Get(spec, "kind") != nil {
		return nil, errUncut
	}

	head.Content = slices.Concat(head.Content, spec.Content)
	return head, nil
}

func isCRD(root *yaml.Node) bool {
	kind := Get(root, "kind")
	return kind != nil && kind.Value == "CustomResourceDefinition"
}
