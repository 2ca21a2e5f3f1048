package builtin_test

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agones-operator/agones-olm/test/fixture"
)

func TestSampleRepositoryMatchesItsSource(t *testing.T) {
	chart, archives := fixture.Chart{Name: "sample", Version: "0.0.0", Files: map[string][]byte{}}, map[string][]byte{}
	folders, err := fs.Glob(os.DirFS("sample/source"), "*.*.*")
	fixture.Must(t, err)
	if len(folders) < 4 {
		t.Fatalf("the sample has only the versions %v", folders)
	}
	for _, version := range folders {
		dir := "sample/source/" + version + "/"
		fixture.Must(t, fs.WalkDir(os.DirFS("."), strings.TrimSuffix(dir, "/"), func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				chart = chart.With(strings.TrimPrefix(name, dir), fixture.ReadFile(t, name))
			}
			return err
		}))
		want := chart.As(version)
		archives[version] = want.Archive(t)
		// Contents are compared, because another Go may compress differently.
		if !fixture.Updating() {
			if diff := cmp.Diff(want, fixture.Sample(t, version)); diff != "" {
				t.Errorf("%s is out of date: run \"make golden\"\n%s", version, diff)
			}
		}
	}
	if fixture.Updating() {
		fixture.WriteRepository(t, "sample/repository", "sample", archives)
	}
}
