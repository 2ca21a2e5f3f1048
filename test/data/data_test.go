package data

import (
	"os"
	"path/filepath"
	"testing"
)

func touch(t *testing.T, path string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, nil, 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestEachSourceOfDataOverridesTheOneBefore(t *testing.T) {
	home := t.TempDir()
	touch(t, filepath.Join(home, "checkout", "go.mod"))
	touch(t, filepath.Join(home, "checkout", "test", "a_test.go"))
	t.Chdir(filepath.Join(home, "checkout", "test"))
	t.Setenv(Variable, "")

	expect := func(want Location) {
		t.Helper()
		if got, err := Locate(); err != nil || got != want {
			t.Errorf("got %+v and %v, want %+v", got, err, want)
		}
	}

	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	touch(t, filepath.Join(home, "shared", "unrelated.txt"))
	expect(Location{Dir: filepath.Join(cache, "agones-olm", "testdata")})

	touch(t, filepath.Join(home, "shared", ChartIndex))
	expect(Location{Dir: filepath.Join(home, "shared"), Supplied: true})

	t.Setenv(Variable, "../mine")
	expect(Location{Dir: filepath.Join(home, "mine"), Supplied: true})

	t.Setenv(Variable, filepath.Join(home, "other"))
	expect(Location{Dir: filepath.Join(home, "other"), Supplied: true})
}
