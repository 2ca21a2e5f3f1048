// Package linttest gives tests a bundle, a catalog and an operator's folder that pass every rule,
// and the means to check them once package edit has damaged them.
package linttest

import (
	"embed"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest/edit"
)

//go:embed testdata
var testdata embed.FS

// FBCSettings is a ci.yaml that turns file-based catalogs on.
const FBCSettings = `reviewers: [example]
fbc:
  enabled: true
  catalog_mapping:
  - {template_name: basic.yaml, type: olm.template.basic, catalog_names: [v4.17]}
  - {template_name: semver.yaml, type: olm.semver, catalog_names: [v4.18]}
`

// Bundle is version 1.2.0 of the package widgets.
func Bundle(t testing.TB, edits ...edit.Edit) fileset.Set {
	t.Helper()
	return fixture(t, "bundle", edits)
}

// Catalog has versions 1.0.0, 1.1.0 and 1.2.0 of widgets in the channel stable, each replacing the one before.
func Catalog(t testing.TB, edits ...edit.Edit) fileset.Set {
	t.Helper()
	return fixture(t, "catalog", edits)
}

func fixture(t testing.TB, dir string, edits []edit.Edit) fileset.Set {
	t.Helper()
	all, err := fileset.Read(testdata)
	if err != nil {
		t.Fatal(err)
	}

	files := all.Sub("testdata/" + dir)
	edit.All(edits...)(t, files)
	return files
}

// Operator is the content of operators/widgets in a community repository: FBCSettings, and the Bundle.
func Operator(t testing.TB, edits ...edit.Edit) fileset.Set {
	t.Helper()
	files := fileset.Set{}
	edit.All(edit.CI.Put(FBCSettings), Version("1.2.0"), edit.All(edits...))(t, files)
	return files
}

// Version puts the Bundle, renumbered and edited, into an operator's folder.
func Version(version string, edits ...edit.Edit) edit.Edit {
	renumber := edit.CSV.Rewrite(func(csv string) string { return strings.ReplaceAll(csv, "1.2.0", version) })
	return func(t testing.TB, files fileset.Set) {
		maps.Copy(files, Bundle(t, renumber, edit.All(edits...)).Under(version))
	}
}

// OnDisk writes files to a new folder, and makes that the working directory.
func OnDisk(t testing.TB, sets ...fileset.Set) {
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
