//go:build real

package export

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

func TestCommunitySubmission(t *testing.T) {
	dir := project(t, "1.59.0 || 1.60.0")
	fixture.WriteFile(t, filepath.Join(dir, "config", "agones.yaml"),
		"formatVersion: 1\nextends: agones\nregistry: registry.example.com/studio\ncsv: {maintainers: [{name: Team, email: team@studio.internal}]}\n")

	checkout := t.TempDir()
	for _, version := range []string{"1.59.0", "1.60.0"} {
		run(t, "-C", dir, "export", "community", "--repository", "openshift", "--version", version,
			"--reviewer", "reviewer", "--output", checkout)
	}

	folder := filepath.Join(checkout, "operators", harness.Package)
	newest := filepath.Join(folder, "1.60.0")
	run(t, "validate", folder, "--select", "community")
	harness.Output(t, exec.Command("operator-sdk", "bundle", "validate", newest, "--select-optional", "suite=operatorframework"))

	// 1.59 needs Kubernetes 1.33, which is OpenShift 4.20, and 1.60 one more.
	if settings := fixture.ReadFile(t, filepath.Join(folder, "ci.yaml")); !strings.Contains(settings, "v4.20") {
		t.Errorf("the package has no catalog for 1.59.0:\n%s", settings)
	}
	release := fixture.ReadFile(t, filepath.Join(newest, "release-config.yaml"))
	if strings.Contains(release, "v4.20") || !strings.Contains(release, "v4.21") {
		t.Errorf("1.60.0 goes to the wrong catalogs:\n%s", release)
	}
	if !strings.Contains(release, "replaces: agones-operator.v1.59.0") {
		t.Errorf("1.60.0 does not replace 1.59.0:\n%s", release)
	}
}
