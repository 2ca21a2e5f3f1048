package load_test

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest/edit"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
	"github.com/agones-operator/agones-olm/test/fixture"
)

// sparse makes a file of that size which takes no room, and would take long to parse.
func sparse(t *testing.T, path string, size int64) {
	t.Helper()
	fixture.WriteFile(t, path, "")
	fixture.Must(t, os.Truncate(path, size))
}

func TestSizesAreRefusedUnread(t *testing.T) {
	linttest.OnDisk(t, linttest.Bundle(t))

	sparse(t, "manifests/a.yaml", 1<<40)
	linttest.Refuses(t, linttest.CheckBundle(t, os.DirFS(".")), "manifests/a.yaml: error: larger than the limit of 64 MiB")
	linttest.Refuses(t, linttest.CheckCatalog(t, os.DirFS("manifests")), "a.yaml: error: larger than the limit of 64 MiB")

	sparse(t, "manifests/a.yaml", yamldoc.MaxBytes)
	linttest.Refuses(t, linttest.CheckBundle(t, os.DirFS(".")), "the files together are larger than the limit of 64 MiB")
}

func TestTooManyFiles(t *testing.T) {
	files := linttest.Bundle(t)
	for i := range 5_000 {
		files[fmt.Sprintf("manifests/%d.yaml", i)] = nil
	}
	linttest.Refuses(t, linttest.CheckBundle(t, files.FS()), "more than the limit of 5000 files")
}

func TestAliasesAreChargedAcrossFiles(t *testing.T) {
	tenMegabytes := "a: &a " + strings.Repeat("x", 10_000) + "\nb: [" + strings.Repeat("*a,", 1000) + "]\n"
	files := linttest.Bundle(t)
	for i := range 100 {
		files[fmt.Sprintf("metadata/%d.yaml", i)] = []byte(tenMegabytes)
	}
	linttest.Refuses(t, linttest.CheckBundle(t, files.FS()), "more than the limit of 64 MiB of text, with aliases expanded")
}

func TestALimitHoldsPastTheFirstDocument(t *testing.T) {
	files := linttest.Bundle(t, edit.Service.Append("---\n"+strings.Repeat("- ", 300)+"a\n"))
	linttest.Refuses(t, linttest.CheckBundle(t, files.FS(), "bundle"), "service.yaml:9: error: nested deeper than the limit of 200")
}

func TestDeepExamples(t *testing.T) {
	deep := strings.Repeat(`{"a":`, 300) + "1" + strings.Repeat("}", 300)
	files := linttest.Bundle(t, edit.ExampleSpec(deep))
	linttest.Refuses(t, linttest.CheckBundle(t, files.FS()), "alm-examples: nested deeper than the limit of 200")
}

func TestAPipeIsNotOpened(t *testing.T) {
	files := linttest.Bundle(t).FS().(fstest.MapFS)
	files["manifests/pipe"] = &fstest.MapFile{Mode: fs.ModeNamedPipe}
	linttest.Refuses(t, linttest.CheckBundle(t, files), "manifests/pipe: error: not a regular file")
}

func TestALongChannel(t *testing.T) {
	entries := slices.Repeat([]string{"a"}, load.MaxChannelEntries+1)
	files := linttest.Catalog(t, edit.Entries(entries...))
	linttest.Refuses(t, linttest.CheckCatalog(t, files.FS()), "more than the limit of 5000 bundles")
}
