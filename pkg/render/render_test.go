package render_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/render"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func TestDeleteHookShowsInTheNotes(t *testing.T) {
	t.Parallel()
	r := newSample(t)
	for _, armed := range []bool{true, false} {
		manifest := r.apply(fmt.Sprintf("crds: {cleanupOnDelete: %t}", armed))
		if strings.Contains(manifest, "tools/kubectl:1.34") != armed || strings.HasSuffix(manifest, "delete hook armed") != armed {
			t.Errorf("armed is %t:\n%s", armed, manifest)
		}
	}
}

func TestACacheChangesNoResult(t *testing.T) {
	t.Parallel()
	r := newSample(t, func(cfg *config.Config) { cfg.Adapt.SharedSecrets = []string{"lobby-tls"} })
	r.apply("")

	cache := &render.Cache{}
	for i, spec := range []string{"", "", "", "replicas: 5", "replicas: 5", "crds: {cleanupOnDelete: true}", ""} {
		r.edit("lobby-tls", "added", fmt.Sprint(i))
		plain := *r
		want := plain.apply(spec)
		for _, each := range []*render.Cache{cache, r.last.Cache()} {
			cached := *r
			cached.cache = each
			if diff := cmp.Diff(want, cached.apply(spec)); diff != "" {
				t.Errorf("step %d (-plain +cached):\n%s", i, diff)
			}
		}
		*r = plain
	}
}

func TestARevisionIsKeptOnlyIfSomethingReadsIt(t *testing.T) {
	t.Parallel()
	r := newSmall(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {text: "{{ tpl .Values.text . }}"}}`)
	r.settle("text: plain")
	if len(r.live) != 1 {
		t.Errorf("there are %d objects", len(r.live))
	}

	for i, want := range []string{"2", "3"} {
		r.settle(fmt.Sprintf("{text: '{{ .Release.Revision }}', edit: %d}", i))
		if got := r.field("ConfigMap", "c", "data", "text"); got != want {
			t.Errorf("the revision is %s, want %s", got, want)
		}
	}
}

func TestValuesThatAreRefused(t *testing.T) {
	t.Parallel()
	r := newSample(t)
	for want, spec := range map[string]string{
		"crds.install must stay false":  "crds: {install: true}",
		"crds.maxPlayers must stay 100": "crds: {maxPlayers: 5}",
		"no certificate is given":       "tls: {generate: false, cert: only this}",
	} {
		expectError(t, r.try(spec), want)
	}
}

func TestAFailureNamesItsLineAndQuotesNoObject(t *testing.T) {
	t.Parallel()
	const helper = `{{ define "h" }}` + "\n" + `{{ required "give a name" .Values.name }}{{ end }}`
	for template, want := range map[string]string{
		helper + "\n\n" + `{{ include "h" . }}`:         "templates/all.yaml:2: give a name",
		"\n{{ .Values.no.such.key }}":                   "templates/all.yaml:2: nil pointer",
		"{{ if }}":                                      "templates/all.yaml:1: missing value for if",
		"stringData: {key: hunter2}":                    "lacks apiVersion, kind or metadata.name",
		"- hunter2":                                     "not an object",
		"a: [hunter2":                                   "templates/all.yaml: it renders YAML that does not parse",
		`{{ repeat 3000000000 "x" }}`:                   "limit of 256 MiB",
		`{{ "x" | nindent 3000000000 }}`:                "limit of 256 MiB",
		`{{ randAlpha 3000000000 }}`:                    "limit of 1048576 characters",
		`{{ until 3000000000 }}`:                        "limit of 500000 loop items",
		`{{ seq 3000000000 }}`:                          "limit of 500000 loop items",
		`{{ range 3000000000 }}{{ end }}`:               "limit of 500000 loop items",
		`{{ tpl "{{ range 3000000000 }}{{ end }}" . }}`: "limit of 500000 loop items",
		`{{ $s := "x" }}{{ range 99 }}{{ $s = print $s $s }}{{ end }}`:                                                              "limit of 256 MiB",
		`{{ define "t" }}{{ if . }}{{ template "t" (sub . 1) }}{{ template "t" (sub . 1) }}{{ end }}{{ end }}{{ template "t" 60 }}`: "limit of 500000 loop items",
	} {
		err := newSmall(t, template).try("")
		expectError(t, err, want)
		if strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("%v quotes the object", err)
		}
	}
}

func TestInstrumentedTemplatesWriteWhatHelmsDo(t *testing.T) {
	t.Parallel()
	for _, template := range []string{
		"a {{- range list 1 2 -}} \n {{- . }} {{ end -}} b",
		"{{ range $i, $x := dict \"}}\" `}}` }}{{ $i }}{{ $x }}{{ else }}none{{ end }}{{ range .Values.unset }}x{{ else }}none{{ end }}",
		"{{range 3}}{{if eq . 1}}{{continue}}{{end}}{{.}}{{end}}{{ range\n  list -1\n-}} {{ . }}{{ end }}",
		`{{ define "a)" }}[{{ . }}]{{ end }}{{ define "b" }}{{ template "a)" .x -}} {{ template "a)" .unset }}{{ end }}{{ template "b" (dict "x" 1) }}`,
		`{{ define "a" }}[{{ . }}]{{ end }}{{ include "a" 1|upper }}{{ 2 | include (print "a") }}{{(include ("a"|lower) ')')}}`,
		`{{ tpl "{{ .Release.Name }} {{ range 2 }}{{ tpl \"{{ . }}\" . }}{{ end }}" . }}{{ tpl "" . }}{{ tpl "{ {" . }}`,
		`{{ until -2 }}{{ untilStep 0 5 2 }}{{ untilStep 0 5 0 }}{{ seq 5 -2 1 }}{{ repeat 2 "ab" }}{{ "a\nb" | nindent 2 }}{{ cat "a" nil 1 }}{{ print 1 2 "a" }}`,
		`{{ .Template.Name }} {{ .Template.BasePath }} {{ len .Files }} {{ keys . | sortAlpha }} {{ .Chart.IsRoot }} {{ getHostByName "localhost" }}`,
		"{{- /* randAlpha 3 */ -}}\n# now and tpl are only words here\n",
	} {
		files := small(template).Files
		var buffered []*archive.BufferedFile
		for name, data := range files {
			buffered = append(buffered, &archive.BufferedFile{Name: name, Data: data})
		}
		plain, err := loader.LoadFiles(buffered)
		fixture.Must(t, err)
		helms, err := engine.Engine{}.RenderWithContext(t.Context(), plain, common.Values{"Values": common.Values{}, "Release": map[string]any{"Name": ""}})
		fixture.Must(t, err)

		chart, err := render.Load(files)
		fixture.Must(t, err)
		ours, err := chart.RenderTexts(t.Context(), render.Input{Capabilities: common.DefaultCapabilities})
		fixture.Must(t, err)
		if diff := cmp.Diff(helms["small/templates/all.yaml"], ours.Files["templates/all.yaml"]); diff != "" {
			t.Errorf("%s (-Helm +ours):\n%s", template, diff)
		}
	}
}

func TestOverlayChangesValuesAndPatchesObjects(t *testing.T) {
	t.Parallel()
	cfg := configFor("small")
	cfg.Adapt.Overlay.Data = []byte(`
{{ define "overlay.prepare" }}{{ if .Values.bad }}{{ fail "that is bad" }}{{ end }}{{ $_ := set .Values "word" (include "word" .) }}{{ end }}
{{ define "overlay.finish" }}
  {{ include "olm.patch" (list . "ConfigMap" "a" "more") }}{{ include "olm.patch" (list . "ConfigMap" (.Values.drop | default "b") "drop") }}
{{ end }}
{{ define "more" }}{{ $_ := set .object.data "more" .root.Release.Name }}{{ end }}
{{ define "drop" }}{{ $_ := unset . "object" }}{{ end }}`)
	r := newRelease(t, small(`{{ define "word" }}hello{{ end }}
{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {word: {{ .Values.word }} }}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: b}}`), cfg)

	r.settle("")
	if got := fmt.Sprint(len(r.live), r.live[0].Object["data"]); got != "1 map[more:small word:hello]" {
		t.Errorf("there is %s", got)
	}
	expectError(t, r.try("bad: true"), "that is bad")
	expectError(t, r.try("drop: c"), "drop has nothing to patch: the chart renders no ConfigMap named c")
}

func TestEveryWayToReachAnOverlaysTemplate(t *testing.T) {
	t.Parallel()
	const common = `{{ define "overlay.word" }}hello{{ end }}{{ define "name" }}{{ include "overlay.word" . }}{{ end }}
{{ define "overlay.more" }}{apiVersion: v1, kind: ConfigMap, metadata: {name: more}}{{ end }}`
	for _, finish := range []string{
		`{{ define "overlay.finish" }}{{ include "olm.add" (list . "overlay.more") }}{{ end }}`,
		`{{ define "overlay.finish" }}{{ include "olm.add" (list . (print "overlay." "more")) }}{{ end }}`,
		`{{/* {{ define "overlay.old" }} */}}{{ define "overlay.finish" }}{{ include "olm.add" (list . "overlay.more") }}{{ end }}`,
	} {
		cfg := configFor("small")
		cfg.Adapt.Overlay.Data = []byte(common + finish)
		r := newRelease(t, small(`{{ define "name" }}own{{ end }}{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ include "name" . }} }}`), cfg)
		r.settle("")
		if got := r.live[0].GetName() + " " + r.live[len(r.live)-1].GetName(); got != "hello more" {
			t.Errorf("%s: there is %s", finish, got)
		}
	}
}

func TestMirroredImagesYieldToValues(t *testing.T) {
	t.Parallel()
	r := newSample(t, func(cfg *config.Config) {
		cfg.Images.Mirrors = []config.Mirror{{Source: "registry.example.com/sample", Mirror: "mirror.example.com/m"}}
	})
	for registry, want := range map[string]string{
		"registry.example.com/sample":  "mirror.example.com/m/lobby-server:1.2.0",
		"registry.example.com/sample2": "registry.example.com/sample2/lobby-server:1.2.0",
	} {
		if manifest := r.apply("image: {registry: " + registry + "}"); !strings.Contains(manifest, want) {
			t.Errorf("no %s in:\n%s", want, manifest)
		}
	}
}
