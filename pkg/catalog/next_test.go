package catalog_test

import (
	"testing"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func TestBaseOfTheNextCatalog(t *testing.T) {
	cfg, err := config.Load(t.TempDir(), "sample")
	fixture.Must(t, err)
	entries, err := catalog.ReadEntries([]byte(fixture.ReadFile(t, "../../catalog/sample-operator/catalog.yaml")), cfg.Package)
	fixture.Must(t, err)
	next := func(before catalog.State, base string) catalog.Plan {
		planned, err := catalog.Next(before, catalog.Update{Config: cfg, Kept: entries, Base: base, DefaultBase: catalog.BuiltinBase})
		fixture.Must(t, err)
		return planned
	}
	after := func(p catalog.Plan) catalog.State { return catalog.State{Record: p.Record} }

	const opm = "example.com/opm:v1"
	onceTheDefault := catalog.State{Record: catalog.Record{Base: catalog.NoBase}}
	for name, c := range map[string]struct {
		before catalog.State
		want   string
	}{
		"a first catalog":             {catalog.State{}, catalog.BuiltinBase},
		"scratch, as the old default": {onceTheDefault, catalog.BuiltinBase},
		"scratch, as a choice":        {after(next(catalog.State{}, catalog.NoBase)), catalog.NoBase},
		"an image":                    {after(next(catalog.State{}, opm)), opm},
	} {
		if got := next(c.before, "").Record.Base; got != c.want {
			t.Errorf("after %s the base is %s, want %s", name, got, c.want)
		}
	}

	onceTheDefault.YAML = next(onceTheDefault, "").YAML
	if idle := next(onceTheDefault, ""); !idle.Unchanged {
		t.Error("a run with nothing new would publish, only to change the base")
	}
}
