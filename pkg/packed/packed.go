// Package packed holds CRDs in little memory, so that a run can keep those of every version.
package packed

import (
	"bytes"
	"crypto/sha256"
	"unique"

	"github.com/klauspost/compress/s2"

	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/memo"
)

// CRD is a CRD's text, put away. Its schemas run to megabytes, but most versions share them with their neighbours.
type CRD struct {
	// head is the text before the spec. It names the chart's version, so it is never shared.
	head string
	Spec Spec
}

// Spec is the text from the spec on, compressed, and held once however many CRDs have it. Equal texts compare equal.
type Spec = unique.Handle[string]

// recentSpecs has room for the small CRDs too.
var recentSpecs = memo.NewRecent[[sha256.Size]byte, Spec](32)

// Pack keeps no reference to text.
func Pack(text []byte) CRD {
	cut := max(0, bytes.Index(text, []byte("\nspec:")))
	spec, _ := recentSpecs.Get(sha256.Sum256(text[cut:]), func() (Spec, error) {
		return unique.Make(string(s2.Encode(nil, text[cut:]))), nil
	}) // it cannot fail
	return CRD{head: string(text[:cut]), Spec: spec}
}

// Parse reads the CRD anew at each call.
func (c CRD) Parse() (crd.CRD, error) {
	spec, err := s2.Decode(nil, []byte(c.Spec.Value()))
	if err != nil {
		return crd.CRD{}, err
	}
	return crd.Parse(append([]byte(c.head), spec...))
}
