package chartrepo_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/chartrepo"
	"github.com/agones-operator/agones-olm/test/fixture"
)

var (
	lockedDigest = "sha256:" + strings.Repeat("ab", 32)
	lockEntry    = "  - version: 1.0.0\n    url: https://example.com/a.tgz\n    digest: " + lockedDigest + "\n    date: 2026-01-15T12:00:00Z\n"
	plainLock    = "formatVersion: 1\ncharts:\n" + lockEntry
)

func openLock(t *testing.T, text string) (*chartrepo.Store, error) {
	t.Helper()
	project := t.TempDir()
	fixture.WriteFile(t, filepath.Join(project, "charts/sample/lock.yaml"), text)
	return chartrepo.OpenStore(project, sample)
}

func editedLock(old, replacement string) string {
	return strings.Replace(plainLock, old, replacement, 1)
}

func TestMistakesInALockAreNamed(t *testing.T) {
	for want, text := range map[string]string{
		`line 2: unknown key "chart"; the nearest is "charts"`:       editedLock("charts:", "chart:"),
		`line 7: unknown key "charts[0].digests"`:                    plainLock + "    digests: x\n",
		`formatVersion is missing: add "formatVersion: 1"`:           editedLock("formatVersion: 1\n", ""),
		"line 1: formatVersion is 2, and this tool reads 1: upgrade": editedLock("formatVersion: 1", "formatVersion: 2\nnew: 1"),
		"charts is missing":                                           "formatVersion: 1\n",
		"the lock file must be a mapping":                             "- 1.0.0\n",
		"line 2: charts must be a list":                               "formatVersion: 1\ncharts: 1.0.0\n",
		"line 7: charts[1] is empty":                                  plainLock + "  -\n",
		"line 3: charts[0].version is missing":                        editedLock("version: 1.0.0\n    ", ""),
		"line 4: charts[0].url is missing":                            editedLock(" https://example.com/a.tgz", ""),
		"line 3: charts[0].digest is missing":                         editedLock("    digest: "+lockedDigest+"\n", ""),
		"line 3: charts[0].date is missing":                           editedLock("    date: 2026-01-15T12:00:00Z\n", ""),
		`line 3: charts[0].version: "one" is not a version`:           editedLock("1.0.0", "one"),
		"line 3: charts[0].version: 1.0.0-1 is a rebuild":             editedLock("1.0.0", "1.0.0-1"),
		`line 5: charts[0].digest: "sha256:ab" is not sha256: and 64`: editedLock(lockedDigest, "sha256:ab"),
		"line 6: charts[0].date must be a time such as":               editedLock("2026-01-15T12:00:00Z", "15/01/2026"),
		"line 7: charts[1].version: 1.0.0 is listed twice":            plainLock + lockEntry,
		`"url" already defined at line 4`:                             plainLock + "    url: b.tgz\n",
	} {
		_, err := openLock(t, text)
		contains(t, fmt.Sprint(err), "lock.yaml: ", want)
	}
}

func TestLocksThatStillOpen(t *testing.T) {
	for text, want := range map[string]int{
		plainLock: 1,
		editedLock("https://example.com/a.tgz", "builtin:/sample/repository/a.tgz"): 1,
		editedLock("https://example.com/a.tgz", "file:///d%C3%A9p%C3%B4t/a.tgz"):    1,
		editedLock("1.0.0", "1.29.0-rc"):                                            1,
		// Python's YAML writer has been over it.
		editedLock("T12:00:00Z", " 12:00:00+00:00"): 1,
		// An index gives these two dates by having none, and by having Go's zero time.
		editedLock("2026-01-15T12", "1970-01-01T00"): 1,
		editedLock("2026-01-15T12", "0001-01-01T00"): 1,
		// A user has removed the last version, to accept its new digest.
		editedLock(lockEntry, ""): 0,
	} {
		store, err := openLock(t, text)
		if err != nil || len(store.Locked) != want {
			t.Errorf("%v from:\n%s", err, text)
		}
	}
}
