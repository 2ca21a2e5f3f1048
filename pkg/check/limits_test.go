package check

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/agones-operator/agones-olm/pkg/internal/yamldoc"
)

func refusal(t *testing.T, report Report, want string) {
	t.Helper()
	if got := written(t, report, "text"); !report.Failed(false) || !strings.Contains(got, want) {
		t.Errorf("want %q in:\n%s", want, got)
	}
}

// sparse makes a file of that size which takes no room, and would take long to parse.
func sparse(t *testing.T, path string, size int64) {
	t.Helper()
	if err := os.WriteFile(path, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, size); err != nil {
		t.Fatal(err)
	}
}

func TestSizesAreRefusedUnread(t *testing.T) {
	onDisk(t, fixture(t, "bundle"))
	sparse(t, "manifests/a.yaml", 1<<40)
	refusal(t, checker(t).Bundle(".", os.DirFS(".")), "manifests/a.yaml: error: larger than the limit of 64 MiB")
	refusal(t, checker(t).Catalog(".", os.DirFS("manifests")), "a.yaml: error: larger than the limit of 64 MiB")
	sparse(t, "manifests/a.yaml", yamldoc.MaxBytes)
	refusal(t, checker(t).Bundle(".", os.DirFS(".")), "the files together are larger than the limit of 64 MiB")
}

func TestTooManyFiles(t *testing.T) {
	files := fixture(t, "bundle")
	for i := range bundleLimits.files {
		files[fmt.Sprintf("manifests/%d.yaml", i)] = nil
	}
	refusal(t, checker(t).Bundle(".", files.FS()), "more than the limit of 5000 files")
}

func TestAliasesAreChargedAcrossFiles(t *testing.T) {
	files := fixture(t, "bundle")
	for i := range 100 {
		files[fmt.Sprintf("metadata/%d.yaml", i)] = []byte("a: &a " + strings.Repeat("x", 10_000) + "\nb: [" + strings.Repeat("*a,", 1000) + "]\n")
	}
	refusal(t, checker(t).Bundle(".", files.FS()), "more than the limit of 64 MiB of text, with aliases expanded")
}

func TestALimitHoldsPastTheFirstDocument(t *testing.T) {
	files := fixture(t, "bundle", add(servicePath, "---\n"+strings.Repeat("- ", 300)+"a\n"))
	refusal(t, checker(t, "bundle").Bundle(".", files.FS()), "service.yaml:9: error: nested deeper than the limit of 200")
}

func TestDeepExamples(t *testing.T) {
	files := fixture(t, "bundle", withSpec(strings.Repeat(`{"a":`, 300)+"1"+strings.Repeat("}", 300)))
	refusal(t, checker(t).Bundle(".", files.FS()), "alm-examples: nested deeper than the limit of 200")
}

func TestAPipeIsNotOpened(t *testing.T) {
	files := fixture(t, "bundle").FS().(fstest.MapFS)
	files["manifests/pipe"] = &fstest.MapFile{Mode: fs.ModeNamedPipe}
	refusal(t, checker(t).Bundle(".", files), "manifests/pipe: error: not a regular file")
}

func TestALongChannel(t *testing.T) {
	files := fixture(t, "catalog", entries(strings.Fields(strings.Repeat("a ", maxChannelEntries+1))...))
	refusal(t, checker(t).Catalog(".", files.FS()), "more than the limit of 5000 bundles")
}
