package chart

import (
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func TestSchemaIsCorrected(t *testing.T) {
	const faulty = `{"properties": {"tls": {"properties": {"cert": {"type": ["integer", "null"]}}}}}`
	upstream := fixture.Sample(t, "1.2.0").With(schemaFile, faulty)

	install := func(cert any, fixes ...config.SchemaFix) error {
		cfg, err := config.Load(t.TempDir(), "sample")
		fixture.Must(t, err)
		cfg.Adapt.Schema = fixes
		adapted, err := Adapt(upstream.Files, version.Version{Major: 1, Minor: 2}, cfg)
		if err != nil {
			return err
		}
		probe, err := NewProbe(adapted, version.Version{Major: 1, Minor: 2}, cfg)
		fixture.Must(t, err)
		_, err = probe.Install(config.Profile{Values: config.Values{}.With("tls.cert", cert)})
		return err
	}

	text := config.SchemaFix{Paths: []string{"tls.cert"}, With: config.Values{"type": "string"}}
	fixture.Must(t, install("text", text))
	for want, err := range map[string]error{
		"got string":                   install("text"),
		"got number, want string":      install(1, text),
		"it does not describe tls.key": install("text", config.SchemaFix{Paths: []string{"tls.key"}}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
