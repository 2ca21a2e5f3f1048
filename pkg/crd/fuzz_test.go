package crd_test

import (
	"testing"

	"github.com/agones-operator/agones-olm/pkg/crd"
)

func FuzzForBundle(f *testing.F) {
	f.Add(withSchema("type: object\nunknown:\n  a: b\nitems:\n- nope: 1"))
	f.Fuzz(func(t *testing.T, text string) {
		c, err := crd.ForBundle([]byte(text))
		if err != nil || !c.Describes("spec") {
			return
		}
		if len(crd.Compare([]crd.CRD{c}, []crd.CRD{c})) > 0 {
			t.Error("a CRD differs from itself")
		}
	})
}
