package controlplane

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/test/fixture"
)

type steps []string

func (s *steps) Step(stage, item string, done, total int) {
	*s = append(*s, fmt.Sprint(stage, " ", item, " ", done, "/", total))
}

func (*steps) Say(string) {}

// packed is a release whose programs hold its tag.
func packed(t *testing.T, tag string) []byte {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	entries := tar.NewWriter(compressed)
	for _, name := range []string{etcd, apiServer, "kubectl"} {
		fixture.Must(t, entries.WriteHeader(&tar.Header{Name: "controller-tools/envtest/" + name, Mode: 0o755, Size: int64(len(tag))}))
		_, err := entries.Write([]byte(tag))
		fixture.Must(t, err)
	}
	fixture.Must(t, entries.Close())
	fixture.Must(t, compressed.Close())
	return out.Bytes()
}

// releases serves an index and its archives, which a test may change. Nothing is on PATH.
func releases(t *testing.T, tags ...string) (Finder, map[string][]byte) {
	t.Setenv("PATH", t.TempDir())
	files := map[string][]byte{}
	url := "http://" + fixture.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if file, found := files[r.URL.Path]; found {
			_, _ = w.Write(file)
		} else {
			http.NotFound(w, r)
		}
	}))

	index := "releases:\n"
	for _, tag := range tags {
		files["/"+tag] = packed(t, tag)
		index += fmt.Sprintf("  %s:\n    envtest-%[1]s-linux-%s.tar.gz:\n      hash: %x\n      selfLink: %s/%[1]s\n", tag, runtime.GOARCH, sha512.Sum512(files["/"+tag]), url)
	}
	files["/index"] = []byte(index)
	return Finder{Index: url + "/index", CacheDir: t.TempDir(), Progress: &steps{}}, files
}

func minor(n uint64) version.Line { return version.Line{Major: 1, Minor: n} }

func TestDownloadTakesTheNewestPatchOfTheNearestMinorOnce(t *testing.T) {
	for wanted, tag := range map[uint64]string{30: "v1.30.10", 31: "v1.33.0"} {
		finder, files := releases(t, "v1.29.4", "v1.30.10", "v1.30.2", "v1.31.0-alpha.1", "v1.33.0", "v1.34.1")
		found, err := finder.Find(t.Context(), minor(wanted))
		fixture.Must(t, err)
		if got := fixture.ReadFile(t, found.APIServer); got != tag {
			t.Errorf("for 1.%d it took %s, want %s", wanted, got, tag)
		}
		if shown := *finder.Progress.(*steps); len(shown) < 2 || shown[len(shown)-1] != "download "+tag+" 10/10" {
			t.Errorf("the progress was %q", shown)
		}

		clear(files)
		if again, err := finder.Find(t.Context(), minor(wanted)); again != found {
			t.Errorf("the second time it gave %v, %v", again, err)
		}
	}
}

func TestFailedDownloadSaysWhyAndKeepsNothing(t *testing.T) {
	for want, spoil := range map[string]func(map[string][]byte){
		"has the checksum":    func(files map[string][]byte) { files["/v1.34.1"] = packed(t, "other") },
		"404 Not Found":       func(files map[string][]byte) { delete(files, "/v1.34.1") },
		"has no such release": func(files map[string][]byte) { files["/index"] = []byte("releases: {}") },
		"cannot unmarshal":    func(files map[string][]byte) { files["/index"] = []byte("<html>") },
	} {
		finder, files := releases(t, "v1.34.1")
		spoil(files)
		_, err := finder.Find(t.Context(), minor(34))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "KUBEBUILDER_ASSETS") {
			t.Errorf("got %v, want %q and the way out", err, want)
		}
		if kept, _ := os.ReadDir(finder.CacheDir); len(kept) > 0 {
			t.Errorf("after %q the cache has %v", want, kept)
		}
	}
}

func TestAssetsComeBeforePathAndPathBeforeADownload(t *testing.T) {
	folder := func() string {
		dir := t.TempDir()
		fixture.Must(t, unpack(packed(t, "local"), dir))
		return dir
	}
	finder, _ := releases(t, "v1.34.1")
	onPath, assets := folder(), folder()
	t.Setenv("PATH", onPath)

	for given, want := range map[string]string{"": onPath, assets: assets} {
		finder.Assets = given
		if found, err := finder.Find(t.Context(), minor(34)); found.Etcd != filepath.Join(want, etcd) {
			t.Errorf("with the assets %q it gave %v, %v", given, found, err)
		}
	}

	finder.Assets = t.TempDir()
	if _, err := finder.Find(t.Context(), minor(34)); err == nil || !strings.Contains(err.Error(), "KUBEBUILDER_ASSETS must name") {
		t.Errorf("an empty folder gave %v", err)
	}
}
