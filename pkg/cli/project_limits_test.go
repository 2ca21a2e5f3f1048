package cli_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
)

// writeHuge makes a file that is too large to be settings. It has no content, so any error but the size's shows
// that it was parsed.
func writeHuge(t *testing.T, name string) {
	t.Helper()
	fixture.WriteFile(t, name, "")
	fixture.Must(t, os.Truncate(name, 11<<20))
}

func TestHugeFilesAreRefusedBySize(t *testing.T) {
	for file, limit := range map[string]string{
		"config/mine.yaml":               "4 MiB",
		"config/mine.tpl":                "4 MiB",
		"config/mine.svg":                "4 MiB",
		"charts/sample/lock.yaml":        "4 MiB",
		"charts/sample/sample-1.0.0.tgz": "10 MiB",
	} {
		dir := t.TempDir()
		fixture.WriteFile(t, dir+"/config/mine.yaml", "extends: sample\nadapt: {overlay: mine.tpl}\ncsv: {icon: mine.svg}")
		fixture.WriteFile(t, dir+"/config/mine.tpl", "")
		fixture.WriteFile(t, dir+"/config/mine.svg", "<svg/>")
		execute(t, "-C", dir, "--config", "mine", "vendor", "--versions", "1.0.0").expect(t, 0, "", "")

		writeHuge(t, filepath.Join(dir, file))
		execute(t, "-C", dir, "--config", "mine", "generate").expect(t, 1, "", file+": the file is larger than the limit of "+limit)
	}
}

func TestHugeAuthFileIsRefusedBySize(t *testing.T) {
	file := filepath.Join(t.TempDir(), "auth.json")
	writeHuge(t, file)
	t.Setenv("REGISTRY_AUTH_FILE", file)
	execute(t, "graph", fixture.NewRegistry(t).Host+"/org/catalog:v1").expect(t, 1, "", "auth.json: the file is larger than the limit of 4 MiB")
}
