package plan_test

import (
	"testing"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/release/pack"
	"github.com/agones-operator/agones-olm/pkg/release/plan"
	"github.com/agones-operator/agones-olm/pkg/release/published"
	"github.com/agones-operator/agones-olm/pkg/release/record"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func TestBaseOfTheNextCatalog(t *testing.T) {
	cfg, err := config.Load(t.TempDir(), "sample")
	fixture.Must(t, err)
	entries, err := catalog.ReadEntries([]byte(fixture.ReadFile(t, "../../../catalog/sample-operator/catalog.yaml")), cfg.Package)
	fixture.Must(t, err)
	next := func(before published.Catalog, base string) plan.Plan {
		planned, err := plan.New(plan.Input{Config: cfg, Before: before, Kept: entries, Base: base, DefaultBase: pack.BuiltinBase})
		fixture.Must(t, err)
		return planned
	}
	after := func(p plan.Plan) published.Catalog { return published.Catalog{Record: p.Record, Latest: "digest"} }

	const opm = "example.com/opm:v1"
	onceTheDefault := published.Catalog{Record: record.Record{Base: pack.NoBase}, Latest: "digest"}
	for name, c := range map[string]struct {
		before published.Catalog
		want   string
	}{
		"a first catalog":             {published.Catalog{}, pack.BuiltinBase},
		"scratch, as the old default": {onceTheDefault, pack.BuiltinBase},
		"scratch, as a choice":        {after(next(published.Catalog{}, pack.NoBase)), pack.NoBase},
		"an image":                    {after(next(published.Catalog{}, opm)), opm},
	} {
		if got := next(c.before, "").Record.Base; got != c.want {
			t.Errorf("after %s the base is %s, want %s", name, got, c.want)
		}
	}

	onceTheDefault.YAML = next(onceTheDefault, "").YAML
	if idle := next(onceTheDefault, ""); !idle.Current {
		t.Error("a run with nothing new would publish, only to change the base")
	}
}
