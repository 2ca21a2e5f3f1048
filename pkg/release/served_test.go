package release_test

import (
	"path/filepath"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/agones-operator/agones-olm/test/fixture"
)

func filesNamed(names ...string) map[string][]byte {
	files := map[string][]byte{}
	for _, name := range names {
		files[name] = []byte("{}")
	}
	return files
}

func TestCatalogBaseMustServeWhatWasValidated(t *testing.T) {
	for name, c := range map[string]struct {
		files, entrypoint []string
		refusal           string
	}{
		"another catalog":      {[]string{"bin/opm", "configs/other/index.json"}, nil, "it has files in /configs"},
		"an earlier catalog":   {[]string{"bin/opm", "configs/sample-operator/index.json"}, nil, "it has files in /configs"},
		"no opm":               {[]string{"bin/sh"}, nil, "it has no /bin/opm"},
		"an entrypoint alone":  {[]string{"bin/sh"}, []string{"/usr/bin/opm"}, "it has no /usr/bin/opm"},
		"another program":      {[]string{"bin/opm", "bin/sh"}, []string{"/bin/sh"}, `it starts "/bin/sh"`},
		"another subcommand":   {[]string{"bin/opm"}, []string{"/bin/opm", "registry"}, `it starts "/bin/opm registry"`},
		"opm in another place": {[]string{"usr/bin/opm", "configs.txt"}, []string{"opm"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.options.CatalogBase = w.base("opm")
			fixture.Base{Architectures: both, Files: filesNamed(c.files...), Config: v1.Config{Entrypoint: c.entrypoint}}.Push(t, w.base("opm"))

			s := w.asPlanned("1.0.0")
			if c.refusal == "" {
				succeeds(t, s)
				return
			}
			fails(t, s, c.refusal, "--catalog-base")
			equal(t, "tags", w.tags(), map[string]string{})
		})
	}
}

func TestPushSaysThatHandEditsAreNotPublished(t *testing.T) {
	for name, file := range map[string]string{
		"the catalog":     "catalog/sample-operator/catalog.yaml",
		"a bundle":        "bundles/sample-operator/1.0.0/metadata/annotations.yaml",
		"one more file":   "catalog/sample-operator/deprecations.yaml",
		"another package": "catalog/other/catalog.yaml",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.release("<=1.1.0")
			warnings := func() string {
				return strings.Join(succeeds(t, w.project().Push(t.Context(), w.options)).Warnings, "\n")
			}
			equal(t, "a warning before the edit", strings.Contains(warnings(), "not published"), false)

			fixture.WriteFile(t, filepath.Join(w.dir, file), "edited: true\n")
			w.writesNothing(func() { expectIn(t, warnings(), file+" is not published, because") })
		})
	}
}

func TestPublishedChartThatDoesNotRenderStopsItsEdges(t *testing.T) {
	w := newWorld(t)
	w.extra = `adapt: {edits: [{template: server.yaml, find: "matchLabels: {", replace: "{{ if eq (int .Values.replicas) 9 }}{{ fail \"not nine\" }}{{ end }}matchLabels: {"}]}`
	w.release("1.0.0")
	before := w.tags()

	w.extra = "api: {example: {replicas: 9}}"
	w.elsewhere().refuse("1.1.0", "1.0.0 cannot be checked", "does not render", "not nine")
	equal(t, "tags", w.tags(), before)
}
