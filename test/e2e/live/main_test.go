//go:build real

// Package live tests the controller under real OLM, with pods that really run.
package live

import (
	"testing"

	"github.com/agones-operator/agones-olm/test/harness"
)

func TestMain(m *testing.M) {
	harness.Main(m, harness.ForLongTests(harness.StockRuntimeRelease.Build), harness.TemplateEngineRelease.Build, gatherAgonesImages)
}

// step runs a subtest that later ones build on, so that one failure is reported once.
func step(t *testing.T, name string, test func(t *testing.T)) {
	t.Helper()
	if !t.Run(name, test) {
		t.FailNow()
	}
}

// onEachSubject runs a test on the sample and, as a long test, on Agones.
func onEachSubject(t *testing.T, test func(t *testing.T, s subject)) {
	t.Parallel()
	for _, s := range []subject{sampleSubject(t), agonesSubject(t)} {
		t.Run(s.Name, func(t *testing.T) {
			if s.isAgones() {
				harness.Long(t)
			}
			t.Parallel()
			test(t, s)
		})
	}
}
