// Package packed holds CRDs in little memory, so that a run can keep those of every version.
package packed

import (
	"bytes"
	"unique"

	"github.com/klauspost/compress/s2"

	"github.com/agones-operator/agones-olm/pkg/crd"
)

// CRD is a CRD's text, put away. Its schemas run to megabytes, but most versions share them with their neighbours.
type CRD struct {
	// head is the text before the spec. It names the chart's version, so it is never shared.
	head string
	Spec Spec
}

// Spec is the text from the spec on, compressed, and held once however many CRDs have it. Equal texts compare equal.
type Spec = unique.Handle[string]

// Pack keeps no reference to text.
func Pack(text []byte) CRD {
	cut := max(0, bytes.Index(text, []byte("\nspec:")))
	return CRD{
		head: string(text[:cut]),
		Spec: unique.Make(string(s2.Encode(nil, text[cut:]))),
	}
}

// Parse reads the CRD anew at each call.
func (c CRD) Parse() (crd.CRD, error) {
	spec, err := s2.Decode(nil, []byte(c.Spec.Value()))
	if err != nil {
		return crd.CRD{}, err
	}
	return crd.Parse(append([]byte(c.head), spec...))
}
