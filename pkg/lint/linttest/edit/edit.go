// Package edit damages the fixtures of linttest, one fault at a time.
package edit

import (
	"slices"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/fileset"
)

// Edit changes a set of files in place. It ends the test if what it is to change is not there.
type Edit func(testing.TB, fileset.Set)

// All makes the edits in order.
func All(edits ...Edit) Edit {
	return func(t testing.TB, files fileset.Set) {
		for _, e := range edits {
			e(t, files)
		}
	}
}

// File is the path of a file to edit.
type File string

// The files of the fixtures.
const (
	CSV         File = "manifests/csv.yaml"
	CRD         File = "manifests/crd.yaml"
	Service     File = "manifests/service.yaml"
	Annotations File = "metadata/annotations.yaml"
	Catalog     File = "catalog.yaml"
	CI          File = "ci.yaml"
)

// Rewrite passes the file's text through change. A file that does not exist is empty.
func (f File) Rewrite(change func(string) string) Edit {
	return func(_ testing.TB, files fileset.Set) {
		old := string(files[string(f)])
		files[string(f)] = []byte(change(old))
	}
}

// Put adds or replaces the file.
func (f File) Put(text string) Edit {
	return f.Rewrite(func(string) string { return text })
}

// Append adds text at the end.
func (f File) Append(text string) Edit {
	return f.Rewrite(func(old string) string { return old + text })
}

// Swap replaces the first occurrence of each old text with the new text that follows it.
func (f File) Swap(oldAndNew ...string) Edit {
	return func(t testing.TB, files fileset.Set) {
		for pair := range slices.Chunk(oldAndNew, 2) {
			before, after := f.cut(t, files, pair[0])
			files[string(f)] = []byte(before + pair[1] + after)
		}
	}
}

// CutFrom ends the file before text.
func (f File) CutFrom(text string) Edit {
	return func(t testing.TB, files fileset.Set) {
		before, _ := f.cut(t, files, text)
		files[string(f)] = []byte(before)
	}
}

func (f File) cut(t testing.TB, files fileset.Set, text string) (before, after string) {
	before, after, found := strings.Cut(string(files[string(f)]), text)
	if !found {
		t.Fatalf("%s does not contain %q", f, text)
	}
	return before, after
}

// Remove deletes the file.
func (f File) Remove() Edit {
	return func(_ testing.TB, files fileset.Set) { delete(files, string(f)) }
}

// MoveTo gives the file another path.
func (f File) MoveTo(path string) Edit {
	return func(_ testing.TB, files fileset.Set) {
		files[path] = files[string(f)]
		delete(files, string(f))
	}
}
