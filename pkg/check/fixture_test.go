package check

import (
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
)

const (
	csvPath         = "manifests/csv.yaml"
	crdPath         = "manifests/crd.yaml"
	servicePath     = "manifests/service.yaml"
	annotationsPath = "metadata/annotations.yaml"
	catalogPath     = "catalog.yaml"
)

// edit changes a fixture that passes every rule.
type edit func(testing.TB, fileset.Set)

func fixture(t testing.TB, dir string, edits ...edit) fileset.Set {
	t.Helper()
	files, err := fileset.Read(os.DirFS("testdata/" + dir))
	if err != nil {
		t.Fatal(err)
	}
	all(edits...)(t, files)
	return files
}

func all(edits ...edit) edit {
	return func(t testing.TB, files fileset.Set) {
		for _, e := range edits {
			e(t, files)
		}
	}
}

// swap replaces the first occurrence of each old text with the new text that follows it.
func swap(path string, oldAndNew ...string) edit {
	return func(t testing.TB, files fileset.Set) {
		for i := 0; i < len(oldAndNew); i += 2 {
			if !strings.Contains(string(files[path]), oldAndNew[i]) {
				t.Fatalf("%s does not contain %q", path, oldAndNew[i])
			}
			files[path] = []byte(strings.Replace(string(files[path]), oldAndNew[i], oldAndNew[i+1], 1))
		}
	}
}

func rewrite(path string, change func(string) string) edit {
	return func(_ testing.TB, files fileset.Set) { files[path] = []byte(change(string(files[path]))) }
}

func put(path, text string) edit { return rewrite(path, func(string) string { return text }) }

func add(path, text string) edit { return rewrite(path, func(old string) string { return old + text }) }

func cutFrom(path, text string) edit {
	return rewrite(path, func(old string) string { return old[:strings.Index(old, text)] })
}

func remove(path string) edit { return func(_ testing.TB, files fileset.Set) { delete(files, path) } }

// versionOf adds a bundle to an operator's folder.
func versionOf(version string, edits ...edit) edit {
	return func(t testing.TB, files fileset.Set) {
		renumber := rewrite(csvPath, func(csv string) string { return strings.ReplaceAll(csv, "1.2.0", version) })
		maps.Copy(files, fixture(t, "bundle", renumber, all(edits...)).Under(version))
	}
}

func checker(t testing.TB, selection ...string) *Checker {
	t.Helper()
	c, err := New(Options{Select: selection})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func written(t testing.TB, r Report, format string) string {
	t.Helper()
	var out strings.Builder
	if err := r.Write(&out, format); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// onDisk writes files to a new folder, and makes that the working directory.
func onDisk(t *testing.T, sets ...fileset.Set) {
	t.Helper()
	files := fileset.Set{}
	for _, set := range sets {
		maps.Copy(files, set)
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, files.FS()); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
}

func move(from, to string) edit {
	return func(_ testing.TB, files fileset.Set) {
		files[to] = files[from]
		delete(files, from)
	}
}
