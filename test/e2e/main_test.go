//go:build real

// Package e2e follows the operator through its whole life on a real control plane. docs/testing.md says how to run it.
package e2e

import (
	"testing"

	"github.com/agones-operator/agones-olm/test/harness"
)

const (
	newest = "1.60.0"
	// middle has a withdrawn hook image and no values schema.
	middle = "1.32.0"
	oldest = "1.11.0"

	namespace = harness.Namespace
)

func TestMain(m *testing.M) { harness.Main(m) }

// withOperator returns a new cluster that runs one version's operator.
func withOperator(t *testing.T, version string) (*harness.Cluster, *harness.Bundle) {
	t.Helper()
	bundle := harness.Publish(t, version).Bundle(t, version)
	c := harness.NewCluster(t)
	c.InstallBundle(t, bundle)
	return c, bundle
}

// step runs a subtest that later ones build on, so that one failure is reported once.
func step(t *testing.T, name string, test func(t *testing.T)) {
	t.Helper()
	if !t.Run(name, test) {
		t.FailNow()
	}
}
