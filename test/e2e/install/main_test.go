//go:build real

// Package install runs install, uninstall and the exports that need a cluster, against a real control plane.
package install

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/harness"
)

const namespace = harness.Namespace

// apiModules publish the CRDs of what cannot run here. Only those files are read, so go.mod does not name them.
var apiModules = []struct {
	module string
	crds   []string
}{
	{"github.com/operator-framework/operator-controller@v1.11.0", []string{
		"helm/olmv1/base/catalogd/crd/standard/olm.operatorframework.io_clustercatalogs.yaml",
		"helm/olmv1/base/operator-controller/crd/standard/olm.operatorframework.io_clusterextensions.yaml",
	}},
	{"github.com/openshift/api@v0.0.0-20260204104751-e09e5a4ebcd0", []string{
		"security/v1/zz_generated.crd-manifests/0000_03_config-operator_01_securitycontextconstraints.crd.yaml",
	}},
	{"github.com/prometheus-operator/prometheus-operator@v0.92.1", []string{
		"example/prometheus-operator-crd/monitoring.coreos.com_servicemonitors.yaml",
		"example/prometheus-operator-crd/monitoring.coreos.com_prometheusrules.yaml",
	}},
}

func TestMain(m *testing.M) {
	harness.Main(m, harness.ForLongTests(downloadAPIModules), harness.ForLongTests(harness.StockRuntimeRelease.Build))
}

// downloadAPIModules leaves their CRDs in the scratch folder.
func downloadAPIModules(scratch string) error {
	for _, api := range apiModules {
		download := exec.Command("go", "mod", "download", "-json", api.module)
		download.Dir = os.TempDir() // outside the checkout, whose go.sum would change
		download.Stderr = os.Stderr
		out, err := download.Output()
		if err != nil {
			return fmt.Errorf("downloading %s: %w\n%s", api.module, err, out)
		}

		var module struct{ Dir string }
		if err := json.Unmarshal(out, &module); err != nil {
			return fmt.Errorf("reading where %s is: %w", api.module, err)
		}
		for _, crd := range api.crds {
			if err := os.Symlink(filepath.Join(module.Dir, crd), filepath.Join(scratch, filepath.Base(crd))); err != nil {
				return err
			}
		}
	}
	return nil
}

// published is the release that the tests share.
func published(t *testing.T) harness.Release { return harness.Publish(t, ">=1.58.0 <=1.60.0") }

// run runs agones-olm in an empty folder. It must exit with the status, and what it printed is returned.
func run(t *testing.T, c *harness.Cluster, status int, args ...string) string {
	t.Helper()
	return runWithInput(t, c, "", status, args...)
}

func runWithInput(t *testing.T, c *harness.Cluster, stdin string, status int, args ...string) string {
	t.Helper()
	var printed bytes.Buffer
	cmd := c.Command(harness.Binary(), args...)
	cmd.Dir = t.TempDir()
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stdout = &printed
	cmd.Stderr = &printed

	if err := cmd.Run(); cmd.ProcessState.ExitCode() != status {
		t.Fatalf("agones-olm %s: %v, want exit status %d\n%s", strings.Join(args, " "), err, status, &printed)
	}
	t.Logf("agones-olm %s\n%.3000s", strings.Join(args, " "), &printed)
	return printed.String()
}

// expectInOrder fails unless the text has each phrase after the one before.
func expectInOrder(t *testing.T, text string, phrases ...string) {
	t.Helper()
	rest := text
	for _, phrase := range phrases {
		_, after, found := strings.Cut(rest, phrase)
		if !found {
			t.Fatalf("%q is missing or out of order in:\n%s", phrase, text)
		}
		rest = after
	}
}

// step runs a subtest that later ones build on.
func step(t *testing.T, name string, test func(t *testing.T)) {
	t.Helper()
	if !t.Run(name, test) {
		t.FailNow()
	}
}

func outputLacks(printed, phrase string) error {
	if strings.Contains(printed, phrase) {
		return nil
	}
	return fmt.Errorf("%q is missing from:\n%s", phrase, printed)
}
