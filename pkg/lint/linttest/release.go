package linttest

import (
	"testing"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/lint/rules"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Release generates a version of a chart under the sample's config, with any changes to that.
func Release(t testing.TB, chartVersion string, upstream fileset.Set, changes ...func(*config.Config)) *rules.Release {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}

	cfg, err := config.Load(t.TempDir(), "sample")
	must(err)
	for _, change := range changes {
		change(cfg)
	}

	v, err := version.Parse(chartVersion)
	must(err)
	adapted, err := chart.Adapt(upstream, v, cfg)
	must(err)
	analysis, err := chart.Analyze(adapted, v, cfg)
	must(err)
	crds, err := chart.CRDs(upstream, cfg)
	must(err)

	image := "example.com/operator:" + v.Tag()
	b, err := bundle.New(bundle.Input{Config: cfg, Version: v, Analysis: analysis, CRDs: crds, OperatorImage: image})
	must(err)
	return &rules.Release{Dir: "bundle", Archive: "chart.tgz", Config: cfg, Analysis: analysis, Bundle: b}
}
