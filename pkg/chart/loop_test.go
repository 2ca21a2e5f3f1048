package chart

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func TestOneParseGivesTheSameAnalysis(t *testing.T) {
	cfg, err := config.Load(t.TempDir(), "sample")
	fixture.Must(t, err)
	v := version.Version{Major: 1, Minor: 2}
	const everything = `{{ .Template.Name }} {{ .Chart.Name }} {{ .Capabilities.KubeVersion }} {{ .Values.unset }} {{ len .Files }} {{ keys . | sortAlpha }}`
	chart := fixture.Sample(t, "1.2.0").With("templates/context.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: '"+everything+"'}\n")
	adapted, err := Adapt(chart.Files, v, cfg)
	fixture.Must(t, err)

	plain, err := analyze(adapted, v, cfg, parsingEachTime)
	fixture.Must(t, err)
	looped, err := analyze(adapted, v, cfg, (*Probe).parsingOnce)
	fixture.Must(t, err)
	if diff := cmp.Diff(plain, looped, cmp.AllowUnexported(Object{})); diff != "" {
		t.Errorf("-plain +looped:\n%s", diff)
	}
}

func TestYAMLFunctionsAreHelms(t *testing.T) {
	c, err := load(fileset.Set{
		"Chart.yaml": []byte("apiVersion: v2\nname: c\nversion: 1.0.0"),
		"templates/t": []byte(`{{ range list "a: [1, 1.50, 1e3, 12345678901234567890, yes, ~, '<&>']" "1: {on: 2001-01-01}" }}
{{- $o := fromYaml . }}{{ printf "%#v" $o }}{{ toYaml $o }}{{ $_ := set $o "changed" 1 }}{{ fromYaml . }}{{ end }}
{{ toYaml nil }} {{ printf "%#v" (fromYaml "") }} {{ toYaml "a\nb" }} {{ hasKey (fromYaml "- a") "Error" }} {{ hasKey (fromYaml "a: [") "Error" }}`),
	})
	fixture.Must(t, err)

	theirs, err := engine.Engine{}.RenderWithContext(t.Context(), c, common.Values{})
	fixture.Must(t, err)
	ours, err := engine.Engine{CustomTemplateFuncs: yamlFuncs}.RenderWithContext(t.Context(), c, common.Values{})
	fixture.Must(t, err)
	if diff := cmp.Diff(theirs, ours); diff != "" {
		t.Errorf("-Helm +ours:\n%s", diff)
	}
}
