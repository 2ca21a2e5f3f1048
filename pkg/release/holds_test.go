package release_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/test/fixture"
)

// dropping is a future in which 1.3 removes a field and requires another, and 1.4 and 1.5 stay that way.
func dropping(t *testing.T) string {
	last := fixture.Sample(t, "1.2.0")
	changed := last.
		Edited(t, "templates/crds/lobby.yaml", "waiting: {type: integer}", "queued: {type: integer}").
		Edited(t, "templates/crds/lobby.yaml", "            spec:\n", "            spec:\n              required: [players]\n")
	return fixture.Repository(t, last, changed.As("1.3.0"), changed.As("1.4.0"), changed.As("1.5.0"))
}

func (w *world) lobbyCRD(version string) string {
	return fixture.ReadFile(w.t, filepath.Join(w.dir, "bundles/sample-operator", version, "manifests/lobbies.games.example.com.crd.yaml"))
}

func TestFutureHopsPassOLMv1sPreflight(t *testing.T) {
	w := newWorld(t)
	w.options.Repo = dropping(t)
	if said := complaints(w.release("<1.5")); strings.Contains(said, "crd-upgrade") {
		t.Errorf("a step is refused:\n%s", said)
	}

	// The first goes by the published 1.4, and the second back through charts that it does not vendor.
	w.elsewhere().release("1.5.0")
	byRegistry := w.lobbyCRD("1.5.0")
	w.options.Registry = ""
	w.elsewhere().release("1.5.0")
	byCharts := w.lobbyCRD("1.5.0")
	archives, err := filepath.Glob(w.dir + "/charts/sample/*.tgz")
	fixture.Must(t, err)
	equal(t, "vendored charts", len(archives), 1)

	w.elsewhere().release("")
	equal(t, "the CRD, however it was reached", []string{byRegistry, byCharts}, slices.Repeat([]string{w.lobbyCRD("1.5.0")}, 2))
	if !strings.Contains(byCharts, "waiting:") || strings.Contains(byCharts, "required: [players]") {
		t.Errorf("the CRD is:\n%s", byCharts)
	}
}

func TestVersionWaitsForTheChartBeforeIt(t *testing.T) {
	w := newWorld(t)
	w.options.Repo = dropping(t)
	archive := filepath.Join(w.options.Repo, "sample-1.3.0.tgz")
	fixture.Must(t, os.Rename(archive, archive+".away"))
	w.refuse("1.4.0", "its CRDs cannot be compared with those before it: 1.3.0")

	fixture.Must(t, os.Rename(archive+".away", archive))
	equal(t, "published", publishedIn(w.release("1.4.0")), "1.4.0")
}

func TestNewMinorWarnsOfItsKubernetesRange(t *testing.T) {
	w := newWorld(t)
	w.options.Repo = dropping(t)

	warnings := strings.Join(w.release("<1.4").Warnings, "\n")
	if !strings.Contains(warnings, "1.3.0 takes its minKubeVersion, 1.32, from the row for 1.2") || strings.Contains(warnings, "1.2.0 takes") {
		t.Errorf("the warnings are:\n%s", warnings)
	}
}

func TestArchitectureLabelsNeedBothImages(t *testing.T) {
	w := newWorld(t)
	w.extra = `images: {architectures: [{name: amd64}, {name: arm64, versions: ">=1.1"}]}`
	w.options.Platforms = []oci.Platform{"linux/amd64", "linux/arm64"}
	w.release("<=1.1.0")
	w.options.Platforms = w.options.Platforms[:1]
	w.release("1.2.0")

	for version, want := range map[string]bool{"1.0.0": false, "1.1.0": true, "1.2.0": false} {
		files := fixture.Files(t, fixture.Pull(t, w.ref("sample-operator:v"+version), "amd64"))
		csv := files["manifests/sample-operator.clusterserviceversion.yaml"]
		equal(t, version+" on amd64 and arm64", []bool{strings.Contains(csv, "arch.amd64"), strings.Contains(csv, "arch.arm64")}, []bool{true, want})
	}
}
