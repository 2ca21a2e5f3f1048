package load_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/manifests"
	"golang.org/x/text/encoding/unicode"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest/edit"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

const bom = "\ufeff"

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func between(before, after string) func(string) string {
	return func(text string) string { return before + text + after }
}

// forms are ways of saving one file. Whether OLM can read each is not written down here, but asked of its loaders.
var forms = map[string]func(string) string{
	"CRLF":                 crlf,
	"byte-order mark":      between(bom, ""),
	"mark and ---":         between(bom+"---\n", ""),
	"mark and CRLF":        func(text string) string { return bom + crlf("---\n"+text) },
	"---":                  between("---\n", ""),
	"--- with a comment":   between("--- # Generated.\n", ""),
	"--- and a comment":    between("---\n# Generated.\n", ""),
	"comment":              between("# Généré.\n\n", "\n# The end.\n"),
	"comment and ---":      between("# Generated.\n---\n", ""),
	"blank line and ---":   between("\n---\n", ""),
	"--- twice":            between("---\n---\n", ""),
	"directive":            between("%YAML 1.1\n---\n", ""),
	"--- with a tag":       between("--- !!map\n", ""),
	"closing ---":          between("", "---\n"),
	"closing --- and more": between("", "---\n# The end.\n"),
	"closing dots":         between("", "...\n"),
	"no final newline":     strings.TrimSpace,
	"JSON":                 edit.AsJSON,
	"JSON with CRLF":       func(text string) string { return crlf(edit.AsJSON(text)) },
	"JSON with a mark":     func(text string) string { return bom + edit.AsJSON(text) },
	"UTF-16": func(text string) string {
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf(text))
		return wide
	},
}

// onlyMisreadings fails unless the content was understood, so that any finding is about the form alone.
func onlyMisreadings(t *testing.T, report lint.Report, upstreamReads bool) {
	t.Helper()
	for _, f := range report.Findings {
		if !strings.Contains(f.Message, "OLM") && !strings.Contains(f.Message, "opm") {
			t.Errorf("we misread it: %+v", f)
		}
	}
	if report.Failed(true) == upstreamReads {
		t.Errorf("upstream reads it: %t, but we say:\n%s", upstreamReads, linttest.Written(t, report, "text"))
	}
}

// sdkReads asks operator-sdk's loader about the bundle in the working directory.
func sdkReads() bool {
	b, err := manifests.GetBundleFromDir(load.ManifestsDir)
	if err != nil || len(b.V1CRDs) != 1 {
		return false
	}
	return !slices.ContainsFunc(b.Objects, func(o *unstructured.Unstructured) bool { return o.GetKind() == "" })
}

func TestBundleForms(t *testing.T) {
	for name, form := range forms {
		for _, file := range []edit.File{edit.CSV, edit.CRD, edit.Service} {
			t.Run(name+"/"+string(file), func(t *testing.T) {
				oddName := strings.Replace(string(file), ".yaml", " é.yml", 1)
				linttest.OnDisk(t, linttest.Bundle(t, file.Rewrite(form), file.MoveTo(oddName)))
				onlyMisreadings(t, linttest.CheckBundle(t, os.DirFS(".")), sdkReads())
			})
		}
	}
}

func TestCatalogForms(t *testing.T) {
	for name, form := range forms {
		t.Run(name, func(t *testing.T) {
			files := linttest.Catalog(t, edit.Catalog.Rewrite(form))
			onlyMisreadings(t, linttest.CheckCatalog(t, files.FS()), linttest.OPMAccepts(files))
		})
	}
}

func TestIndexIgnore(t *testing.T) {
	files := linttest.Catalog(t,
		edit.File("README.md").Put("Hello"),
		edit.File("docs/a.txt").Put("Hello"),
		edit.File(load.IgnoreFile).Put("*.md\r\ndocs/\r\n"),
	)
	linttest.Passes(t, linttest.CheckCatalog(t, files.FS()))
}
