package export_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func load(t *testing.T, name string) *config.Config {
	t.Helper()
	cfg, err := config.Load(t.TempDir(), name)
	fixture.Must(t, err)
	return cfg
}

func parse(t *testing.T, text string) version.Version {
	t.Helper()
	v, err := version.Parse(text)
	fixture.Must(t, err)
	return v
}

func bundleOf(t *testing.T, cfg *config.Config, v version.Version, crds ...crd.CRD) *bundle.Bundle {
	t.Helper()
	b, err := bundle.New(bundle.Input{Config: cfg, Version: v, Analysis: &chart.Analysis{}, CRDs: crds, OperatorImage: "example.com/operator:1"})
	fixture.Must(t, err)
	return b
}

func expectEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want %q", err, want)
	}
}
