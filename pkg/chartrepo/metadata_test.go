package chartrepo_test

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
)

// stamped is the sample's 1.0.0, packaged under a version with build metadata.
func stamped(t *testing.T, spelt string) []byte {
	return fixture.Sample(t, "1.0.0").Edited(t, "Chart.yaml", "\nversion: 1.0.0", "\nversion: "+spelt).Archive(t)
}

// eachKindOfRepository gives a test a repository's location, and a way to make it hold some versions.
func eachKindOfRepository(t *testing.T, test func(t *testing.T, location string, hold func(versions ...string))) {
	t.Run("index", func(t *testing.T) {
		dir := t.TempDir()
		test(t, dir, func(versions ...string) {
			archives := map[string][]byte{}
			for _, v := range versions {
				archives[v] = stamped(t, v)
			}
			fixture.WriteRepository(t, dir, "sample", archives)
		})
	})
	t.Run("folder", func(t *testing.T) {
		dir := t.TempDir()
		test(t, dir, func(versions ...string) {
			for _, v := range versions {
				fixture.WriteFile(t, dir+"/sample-"+v+".tgz", string(stamped(t, v)))
			}
		})
	})
	t.Run("registry", func(t *testing.T) {
		host := fixture.NewRegistry(t).Host
		test(t, "oci://"+host+"/charts", func(versions ...string) {
			for _, v := range versions {
				pushChart(t, host+"/charts/sample:"+strings.ReplaceAll(v, "+", "_"), stamped(t, v), chartLayer)
			}
		})
	})
}

func TestAVersionWithBuildMetadata(t *testing.T) {
	eachKindOfRepository(t, func(t *testing.T, location string, hold func(...string)) {
		project := t.TempDir()
		hold("1.0.0+build.7")
		contains(t, vendor(t, project, location, http.DefaultTransport), "1.0.0 true <nil>")
		contains(t, files(t, project), "sample-1.0.0.tgz")
		lock := readLock(t, project)

		hold("1.0.0+build.10", "1.0.0+build.7")
		fixture.Must(t, os.Remove(project+"/charts/sample/sample-1.0.0.tgz"))
		contains(t, vendor(t, project, location, http.DefaultTransport), "1.0.0 true <nil>")
		if got := readLock(t, project); got != lock {
			t.Errorf("another build of the version changed the lock file to:\n%s", got)
		}

		contains(t, vendor(t, t.TempDir(), location, http.DefaultTransport), "has 1.0.0+build.10 and 1.0.0+build.7, which differ only after the '+'")
	})
}

func TestAFolderSaysWhyItsArchiveIsOfNoUse(t *testing.T) {
	dir := t.TempDir()
	fixture.WriteFile(t, dir+"/sample-1.0.0-1.tgz", string(stamped(t, "1.0.0-1")))
	contains(t, vendor(t, t.TempDir(), dir, http.DefaultTransport), "sample-1.0.0-1.tgz", "names a rebuild")
}
