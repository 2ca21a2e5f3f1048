package crd

import (
	"bytes"
	"slices"
	"unique"

	"github.com/klauspost/compress/s2"

	"github.com/agones-operator/agones-olm/pkg/memo"
)

// Packed is a CRD's text in little memory, so that a run can keep those of every version.
// Its schemas run to megabytes, but most versions share them with their neighbours.
type Packed struct {
	// head is the text before the spec. It names the chart's version, so it is never shared.
	head string
	spec packedSpec
}

// packedSpec is the text from the spec on, compressed, and held once however many CRDs have it.
type packedSpec = unique.Handle[string]

// Pack keeps no reference to text.
func Pack(text []byte) Packed {
	cut := max(0, bytes.Index(text, []byte("\nspec:")))
	return Packed{head: string(text[:cut]), spec: unique.Make(string(s2.Encode(nil, text[cut:])))}
}

// HasSameSpec reports whether two CRDs differ at most in their metadata.
func (p Packed) HasSameSpec(other Packed) bool { return p.spec == other.spec }

func (p Packed) parse() (CRD, error) {
	spec, err := s2.Decode(nil, []byte(p.spec.Value()))
	if err != nil {
		return CRD{}, err
	}
	return Parse(append([]byte(p.head), spec...))
}

// Comparer compares each pair of packed CRDs once, however many upgrades have it. It is safe for concurrent use.
type Comparer struct {
	risks memo.Once[[2]packedSpec, []Change]
	// parsed keeps the last few, because each upgrade starts where another ended.
	parsed *memo.Recent[packedSpec, CRD]
}

// NewComparer returns one that has compared nothing yet.
func NewComparer() *Comparer { return &Comparer{parsed: memo.NewRecent[packedSpec, CRD](8)} }

// Risks returns the changes that some OLM may refuse. next is zero for a CRD that is no longer shipped.
func (c *Comparer) Risks(old, next Packed) ([]Change, error) {
	if old.HasSameSpec(next) {
		return nil, nil
	}
	risks, err := c.risks.Do([2]packedSpec{old.spec, next.spec}, func() ([]Change, error) {
		changes, err := c.compare(old, next)
		return slices.DeleteFunc(changes, func(c Change) bool { return c.V0 == Accepts && c.V1 == Accepts }), err
	})
	return slices.Clone(risks), err
}

func (c *Comparer) compare(old, next Packed) ([]Change, error) {
	before, err := c.parsed.Get(old.spec, old.parse)
	if err != nil {
		return nil, err
	}
	if next == (Packed{}) {
		return Compare([]CRD{before}, nil), nil
	}

	after, err := c.parsed.Get(next.spec, next.parse)
	if err != nil {
		return nil, err
	}
	return Compare([]CRD{before}, []CRD{after}), nil
}
