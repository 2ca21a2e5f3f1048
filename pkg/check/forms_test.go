package check

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/manifests"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
)

const bom = "\ufeff"

func asJSON(text string) string {
	var out bytes.Buffer
	for document := range strings.SplitSeq(text, "---\n") {
		compact, _ := yaml.YAMLToJSON([]byte(document))
		_ = json.Indent(&out, compact, "", "\t")
		out.WriteByte('\n')
	}
	return out.String()
}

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
	"JSON":                 asJSON,
	"JSON with CRLF":       func(text string) string { return crlf(asJSON(text)) },
	"JSON with a mark":     func(text string) string { return bom + asJSON(text) },
	"UTF-16": func(text string) string {
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf(text))
		return wide
	},
}

// onlyMisreadings fails unless the content was understood, so that any finding is about the form alone.
func onlyMisreadings(t *testing.T, report Report, upstreamReads bool) {
	t.Helper()
	for _, f := range report.Findings {
		if !strings.Contains(f.Message, "OLM") && !strings.Contains(f.Message, "opm") {
			t.Errorf("we misread it: %+v", f)
		}
	}
	if report.Failed(true) == upstreamReads {
		t.Errorf("upstream reads it: %t, but we say:\n%s", upstreamReads, written(t, report, "text"))
	}
}

func TestBundleForms(t *testing.T) {
	for name, form := range forms {
		for _, path := range []string{csvPath, crdPath, servicePath} {
			t.Run(name+"/"+path, func(t *testing.T) {
				files := fixture(t, "bundle", rewrite(path, form), move(path, strings.Replace(path, ".yaml", " é.yml", 1)))
				onDisk(t, files)
				theirs, err := manifests.GetBundleFromDir(manifestsDir)
				reads := err == nil && len(theirs.V1CRDs) == 1
				for i := 0; reads && i < len(theirs.Objects); i++ {
					reads = theirs.Objects[i].GetKind() != ""
				}
				onlyMisreadings(t, checker(t).Bundle(".", os.DirFS(".")), reads)
			})
		}
	}
}

func opmAccepts(files fileset.Set) bool {
	config, err := declcfg.LoadFS(context.Background(), files.FS())
	if err == nil {
		_, err = declcfg.ConvertToModel(*config)
	}
	return err == nil
}

func TestCatalogForms(t *testing.T) {
	for name, form := range forms {
		t.Run(name, func(t *testing.T) {
			files := fixture(t, "catalog", rewrite(catalogPath, form))
			onlyMisreadings(t, checker(t).Catalog(".", files.FS()), opmAccepts(files))
		})
	}
}

func TestIndexIgnore(t *testing.T) {
	files := fixture(t, "catalog", put("README.md", "Hello"), put("docs/a.txt", "Hello"), put(ignoreFile, "*.md\r\ndocs/\r\n"))
	onlyMisreadings(t, checker(t).Catalog(".", files.FS()), true)
}
