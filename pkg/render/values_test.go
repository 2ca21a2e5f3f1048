package render_test

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/test/fixture"
)

// unknown lists a spec's unknown values, each with its nearest name after a ">".
func (r *release) unknown(spec string) string {
	r.t.Helper()
	var values map[string]any
	fixture.Must(r.t, yaml.Unmarshal([]byte(spec), &values))

	var found []string
	for _, u := range r.chart.UnknownValues(r.chart.ValuesOf(values)) {
		found = append(found, strings.TrimSuffix(u.Path+">"+u.Nearest, ">"))
	}
	return strings.Join(found, " ")
}

func TestTemplatesShowWhichValuesAreRead(t *testing.T) {
	t.Parallel()
	const spec = "{app: {port: 1, extra: {key: 1}}, stray: 1}"
	const onlyPort, wholeApp, all = "app.extra stray", "stray", ""
	for template, want := range map[string]string{
		`{{ .Values.app.port }}`:     onlyPort,
		`{{ ((.Values).app).port }}`: onlyPort,
		`{{ with .Values.app }}{{ .port }}{{ else }}{{ .extra }}{{ end }}`:                                        onlyPort,
		`{{ $a := .Values.app }}{{ if $a }}{{ $a.port }}{{ end }}`:                                                onlyPort,
		`{{ range list 1 }}{{ $.Values.app.port }}{{ end }}`:                                                      onlyPort,
		`{{ range list .Values.app }}{{ .port }}{{ end }}`:                                                        onlyPort,
		`{{ index .Values "app" "port" }}`:                                                                        onlyPort,
		`{{ get (.Values.app | default dict) "port" }}`:                                                           onlyPort,
		`{{ dig "app" "port" 80 .Values.AsMap }}`:                                                                 onlyPort,
		`{{ if hasKey .Values.app "port" }}{{ end }}`:                                                             onlyPort,
		`{{ (merge (dict "a" 1) .).Values.app.port }}`:                                                            onlyPort,
		`{{ tpl .Values.app.port . }}`:                                                                            onlyPort,
		`{{ include (print .Template.BasePath "/a") . }}{{ .Values.app.port }}`:                                   onlyPort,
		`{{ define "h" }}{{ .of.port }}{{ end }}{{ include "h" (dict "of" .Values.app "top" $) }}`:                onlyPort,
		`{{ define "h" }}{{ (first .).port }}{{ end }}{{ template "h" list .Values.app }}`:                        onlyPort,
		`{{ define "h" }}{{ (index . 0).Values.app.port }}{{ index . 1 }}{{ end }}{{ include "h" (list . "a") }}`: onlyPort,
		`{{ define "uncalled" }}{{ toYaml . }}{{ .Values.app.port }}{{ end }}`:                                    onlyPort,
		`{{ $a := .Values.app }}{{ if 1 }}{{ $a := 1 }}{{ $a.extra }}{{ end }}{{ $a.port }}`:                      onlyPort,

		`{{ toYaml .Values.app }}`:                                                                  wholeApp,
		`{{ with .Values.app }}{{ . }}{{ end }}`:                                                    wholeApp,
		`{{ range $k, $v := .Values.app }}{{ $k }}{{ end }}`:                                        wholeApp,
		`{{ index .Values.app .Release.Name }}`:                                                     wholeApp,
		`{{ tpl "text" .Values.app }}`:                                                              wholeApp,
		`{{ tpl "{{ .Values.app.port }}" . }}`:                                                      wholeApp,
		`{{ include .Release.Name (dict "a" .Values.app) }}`:                                        wholeApp,
		`{{ $a := dict }}{{ $_ := merge $a .Values.app }}`:                                          wholeApp,
		`{{ $a := dict }}{{ $_ := set $a "b" .Values.app }}`:                                        wholeApp,
		`{{ $a := 1 }}{{ if 1 }}{{ $a = .Values.app }}{{ end }}`:                                    wholeApp,
		`{{ define "h" }}{{ include "h" .extra }}{{ .port }}{{ end }}{{ include "h" .Values.app }}`: wholeApp,

		`{{ range .Values.app }}{{ .other }}{{ end }}`: "app.extra.key stray",

		`{{ toYaml .Values }}`:               all,
		`{{ toJson $ | sha256sum }}`:         all,
		`{{ .Values.PathValue "app.port" }}`: all,
		`{{ if }}`:                           all,
	} {
		if got := newSmall(t, template).unknown(spec); got != want {
			t.Errorf("%s: got %q, want %q", template, got, want)
		}
	}
}

func TestCallsThatMultiplyLetEveryValuePass(t *testing.T) {
	t.Parallel()
	template := `{{ define "60" }}{{ end }}{{ .Values.port }}{{ include "0" . }}`
	for i := range 60 {
		template += fmt.Sprintf(`{{ define "%d" }}{{ include "%d" . }}{{ include "%[2]d" . }}{{ end }}`, i, i+1)
	}
	if got := newSmall(t, template).unknown("stray: 1"); got != "" {
		t.Errorf("got %q", got)
	}
}

func TestEverySourceOfKnownValues(t *testing.T) {
	t.Parallel()
	cfg := configFor("small")
	cfg.Adapt.Overlay.Data = []byte(`{{ define "patch" }}{{ .root.Values.patched }}{{ end }}`)
	r := newRelease(t, small(`{{ tpl .Values.text . }}{{ .Values.global.zone }}`).
		With("Chart.yaml", `{apiVersion: v2, name: small, version: 1.0.0, dependencies: [
			{name: db, version: 1.0.0, alias: store, condition: "store.wanted, hasStore", tags: [backend]}]}`).
		With("values.yaml", "{server: {replicas: 1, labels: {}}}").
		With("values.schema.json", `{"$defs": {"tls": {"properties": {"mode": {}}}},
			"properties": {"tls": {"$ref": "#/$defs/tls"}, "quotas": {"properties": {"cpu": {}}, "additionalProperties": {"type": "integer"}}}}`).
		With("files/config.txt", "{{ .Values.inFile }}").
		With("templates/NOTES.txt", "{{ .Values.notes.greeting }}").
		With("charts/db/Chart.yaml", "{apiVersion: v2, name: db, version: 1.0.0}").
		With("charts/db/templates/db.yaml", "{{ .Values.size }}{{ .Values.global.region }}"), cfg)

	for spec, want := range map[string]string{
		"{server: {replicas: 2, labels: {a: b}}, tls: {mode: a}, quotas: {gpu: 1}}":        "",
		"{patched: 1, inFile: 1, notes: {greeting: a}, operator: {rotateCertificates: a}}": "",
		"{store: {size: 1, wanted: true, global: {zone: a}}, hasStore: true}":              "",
		"{tags: {backend: true}, global: {zone: a, region: b}}":                            "",
		"{text: '{{ .Values.mine.a }}', mine: {a: 1}}":                                     "",
		"{text: '{{ toYaml .Values }}', mine: {a: 1}}":                                     "",

		"{text: '{{ .Values.mine }}', yours: 1}":       "yours",
		"{Server: {replicas: 2}, tls: {mod: null}}":    "Server>server tls.mod>tls.mode",
		"{replicas: 2, server.labels: {}}":             `replicas>server.replicas "server.labels">server.labels`,
		"{db: {size: 1}, store: {sise: 1}}":            "db store.sise>store.size",
		"{tags: {backends: true}, global: {zones: a}}": "global.zones>global.zone tags.backends>tags.backend",
		"operator: {rotateCertificate: a}":             "operator.rotateCertificate>operator.rotateCertificates",
		`"a\nb": 1`:                                    `"a\nb"`,
	} {
		if got := r.unknown(spec); got != want {
			t.Errorf("%s: got %q, want %q", spec, got, want)
		}
	}
}

func TestLineBreaksAddObjectsOnlyWhereAChartMeansThemTo(t *testing.T) {
	t.Parallel()
	r := newSmall(t, `apiVersion: v1
kind: ConfigMap
metadata: {name: own}
data:
  quoted: {{ quote .Values.quoted }}
  block: |
    {{- .Values.block | default "" | nindent 4 }}
  pasted: {{ .Values.pasted | default "" | trunc 99 }}
{{- range $key, $_ := .Values.keys }}
  {{ $key }}: a
{{- end }}
{{- range .Values.extraObjects }}
---
{{ if kindIs "string" . }}{{ tpl . $ }}{{ else }}{{ toYaml . }}{{ end }}
{{- end }}
{{- range (fromYaml (.Values.parsed | default "")).objects }}
---
{{ toYaml . }}
{{- end }}`)

	const object = `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: more}`
	const document = `"a\n---\n` + object + `\n#"`
	for spec, objects := range map[string]int{
		"{quoted: " + document + ", block: " + document + "}":                                 1,
		`extraObjects: ["` + object + `\n---\n` + object + `"]`:                               3,
		"extraObjects: [{apiVersion: v1, kind: A, metadata: {name: a}, b: " + document + "}]": 2,
		`parsed: "objects:\n- {apiVersion: v1, kind: A, metadata: {name: a}}"`:                2,
	} {
		if r.settle(spec); len(r.live) != objects {
			t.Errorf("%s: %d objects", spec, len(r.live))
		}
	}

	expectError(t, r.try("pasted: "+document), "the line breaks in pasted would change which objects all.yaml renders")
	expectError(t, r.try(`pasted: "a\ritems: [{apiVersion: v1, kind: A, metadata: {name: a}}]"`), "the line breaks in pasted")
	expectError(t, r.try(`{extraObjects: ["`+object+`"], pasted: `+document+"}"), "the line breaks in pasted")
	expectError(t, r.try(`keys: {"a: b\n---\n`+object+`\nlast": 1}`), "the line breaks in a key of keys")
}
