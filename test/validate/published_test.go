//go:build real

package validate

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestPublishedBundlesGetThePeersVerdicts(t *testing.T) {
	for _, manifests := range public(t, "public-bundles/*/manifests") {
		dir := filepath.Dir(manifests)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			if diff := cmp.Diff(theirVerdicts(t, dir), ourVerdicts(t, dir)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestPublishedCatalogsHaveNoErrors(t *testing.T) {
	for _, dir := range public(t, "public-catalogs/*") {
		_, complaint, accepted := peer(t, "opm", "validate", dir)
		report := checker(t, "catalog").Catalog(dir, os.DirFS(dir))
		if report.Failed(false) || !accepted {
			t.Errorf("we find %v, and opm says %q", report.Findings, complaint)
		}
	}
}
