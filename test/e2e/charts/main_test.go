//go:build real

// Package charts takes charts that have no config through "init --chart" and "release", onto a real control plane.
package charts

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	scorecard "github.com/operator-framework/api/pkg/apis/scorecard/v1alpha3"

	"github.com/agones-operator/agones-olm/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// published is a chart that the two commands have been run on.
type published struct {
	harness.Release
	version string
	// archive is the vendored chart.
	archive string
}

func publish(t *testing.T, chart, repository string) published {
	t.Helper()
	release, printed, err := harness.Scaffold(t, harness.Binary(), chart, repository)
	harness.Check(t, err)
	t.Log(printed)

	archives, err := filepath.Glob(filepath.Join(release.Dir, "charts", chart, chart+"-*.tgz"))
	if len(archives) != 1 {
		t.Fatalf("the vendored charts are %v, want one: %v", archives, err)
	}
	version := strings.TrimSuffix(strings.TrimPrefix(filepath.Base(archives[0]), chart+"-"), ".tgz")
	return published{Release: release, version: version, archive: archives[0]}
}

func (p published) passesOperatorSDK(t *testing.T) {
	bundle := filepath.Join(p.Dir, "bundles", p.Product.Package, p.version)
	harness.Output(t, exec.Command("operator-sdk", "bundle", "validate", bundle, "--select-optional", "suite=operatorframework"))

	for _, test := range harness.ScorecardTests {
		var status scorecard.TestStatus
		harness.Check(t, json.Unmarshal([]byte(harness.Output(t, harness.Scorecard(bundle, test))), &status))
		if len(status.Results) != 1 || status.Results[0].State != scorecard.PassState {
			t.Errorf("%s: %+v", test, status)
		}
	}
}

// install returns a new cluster in which the CSV's example is deployed, under exactly the CSV's permissions.
func (p published) install(t *testing.T) *harness.Cluster {
	t.Helper()
	bundle := p.Bundle(t, p.version)
	c := harness.NewClusterFor(t, p.Product)
	c.InstallBundle(t, bundle)
	c.CreateResource(t, bundle.Example(t, p.Product.Kind))
	c.AwaitDeployed(t, p.Product.Name+" "+p.version)
	return c
}

// step runs a subtest that later ones build on, so that one failure is reported once.
func step(t *testing.T, name string, test func(t *testing.T)) {
	t.Helper()
	if !t.Run(name, test) {
		t.FailNow()
	}
}
