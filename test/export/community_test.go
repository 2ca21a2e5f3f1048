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
	dir, checkout := project(t, "1.59.0 || 1.60.0"), t.TempDir()
	fixture.WriteFile(t, filepath.Join(dir, "config", "agones.yaml"), "formatVersion: 1\nextends: agones\ncsv: {maintainers: [{name: Team, email: team@studio.internal}]}\n")
	for _, version := range []string{"1.59.0", "1.60.0"} {
		run(t, "-C", dir, "export", "community", "--repository", "openshift", "--version", version, "--reviewer", "reviewer", "--output", checkout)
	}
	folder := filepath.Join(checkout, "operators", harness.Package)
	run(t, "validate", folder, "--select", "community")
	harness.Output(t, exec.Command("operator-sdk", "bundle", "validate", filepath.Join(folder, "1.60.0"), "--select-optional", "suite=operatorframework"))
	// 1.59 needs Kubernetes 1.33, which is OpenShift 4.20, and 1.60 one more.
	release := fixture.ReadFile(t, filepath.Join(folder, "1.60.0", "release-config.yaml"))
	if !strings.Contains(fixture.ReadFile(t, filepath.Join(folder, "ci.yaml")), "v4.20") || strings.Contains(release, "v4.20") ||
		!strings.Contains(release, "v4.21") || !strings.Contains(release, "replaces: agones-operator.v1.59.0") {
		t.Errorf("1.60.0 is released as:\n%s", release)
	}
}
