//go:build real

package validate

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agones-operator/agones-olm/test/fixture"
)

func TestPublishedBundlesGetTheRecordedVerdicts(t *testing.T) {
	path := shared(t, "public-bundles/verdicts.json")[0]
	var recorded map[string]map[string]string
	fixture.Must(t, json.Unmarshal([]byte(fixture.ReadFile(t, path)), &recorded))
	if len(recorded) == 0 {
		t.Fatalf("%s has no verdicts", path)
	}

	for name, want := range recorded {
		if diff := cmp.Diff(want, ourVerdicts(t, filepath.Join(filepath.Dir(path), name))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestPublishedCatalogsHaveNoErrors(t *testing.T) {
	for _, dir := range shared(t, "public-catalogs/*") {
		_, complaint, accepted := peer(t, "opm", "validate", dir)
		report := checker(t, "catalog").Catalog(dir, os.DirFS(dir))
		if report.Failed(false) || !accepted {
			t.Errorf("we find %v, and opm says %q", report.Findings, complaint)
		}
	}
}
