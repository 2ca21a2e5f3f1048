package fileset_test

import (
	"testing"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func TestWriteDirIsWholeOrNotAtAll(t *testing.T) {
	parent := t.TempDir()
	holds := func(want fileset.Set) {
		t.Helper()
		got, err := fileset.ReadDir(parent)
		fixture.Must(t, err)
		if changes := got.Changes(want.Under("dir")); changes != nil {
			t.Errorf("differs in %v", changes)
		}
	}
	first, second := fileset.Set{"a/b": []byte("1"), "c": []byte("2")}, fileset.Set{"c": []byte("3")}
	fixture.Must(t, first.WriteDir(parent+"/dir"))
	holds(first)
	for _, bad := range []fileset.Set{{"c": nil, "../../escape": nil}, {"c": nil, "c/d": nil}} {
		if bad.WriteDir(parent+"/dir") == nil {
			t.Errorf("%v was written", bad.Names())
		}
		holds(first)
	}
	fixture.Must(t, second.WriteDir(parent+"/dir"))
	holds(second)
}

func TestDigestTellsNamesFromContents(t *testing.T) {
	if (fileset.Set{"a": []byte("b")}).Digest() == (fileset.Set{"ab": nil}).Digest() {
		t.Error("two sets share a digest")
	}
}
