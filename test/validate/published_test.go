//go:build real

package validate

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestPublishedBundlesGetTheRecordedVerdicts(t *testing.T) {
	path := shared(t, "public-bundles/verdicts.json")[0]
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var recorded map[string]map[string]string
	if err := json.Unmarshal(data, &recorded); err != nil || len(recorded) == 0 {
		t.Fatalf("%s has no verdicts: %v", path, err)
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
		if report := checker(t, "catalog").Catalog(dir, os.DirFS(dir)); report.Failed(false) || !accepted {
			t.Errorf("we find %v, and opm says %q", report.Findings, complaint)
		}
	}
}
