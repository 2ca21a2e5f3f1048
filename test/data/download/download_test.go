//go:build real

package main

import (
	"io/fs"
	"maps"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/test/data"
	"github.com/agones-operator/agones-olm/test/fixture"
)

// upstream is a Helm repository and a real git server on loopback, and pins that name parts of them.
type upstream struct {
	pins     pins
	charts   string
	requests atomic.Int32
}

func newUpstream(t *testing.T) *upstream {
	u := &upstream{
		charts: fixture.Repository(t, fixture.Sample(t, "1.0.0"), fixture.Sample(t, "1.1.0"), fixture.Sample(t, "1.2.0")),
	}
	source, commit := newGitRepository(t)

	routes := http.NewServeMux()
	routes.Handle("/git/", gitServer(t, source))
	routes.Handle("/bucket/", http.StripPrefix("/bucket", http.FileServer(http.Dir(u.charts))))
	// Agones's repository redirects to a storage bucket.
	routes.HandleFunc("/stable/{file}", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/bucket/"+r.PathValue("file"), http.StatusTemporaryRedirect)
	})
	host := fixture.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if u.requests.Add(1) == 1 {
			http.Error(w, "a passing fault", http.StatusServiceUnavailable)
			return
		}
		routes.ServeHTTP(w, r)
	}))

	u.pins.Charts = chartRepository{URL: "http://" + host + "/stable", Name: "sample", Versions: []string{"1.0.0", "1.1.0"}}
	u.pins.OddCharts = taggedCharts{URL: "http://" + host + "/git", Path: "chart", Commits: map[string]string{"2.0.0": commit}}
	u.pins.OtherCharts = otherCharts{
		Published: []chartRepository{{URL: u.pins.Charts.URL, Name: "sample", Versions: []string{"1.2.0"}}},
		Tagged:    []taggedCharts{u.pins.OddCharts},
	}
	u.pins.Repositories = []gitRepository{{
		URL:    "http://" + host + "/git",
		Commit: commit,
		Paths:  map[string]string{"bundles/a-1.0.0": "operators/a/1.0.0", "examples/fleet.yaml": "fleet.yaml"},
		Omit:   []string{"*Dockerfile"},
	}}
	return u
}

// newGitRepository returns a repository's folder, and a commit that is not its newest.
func newGitRepository(t *testing.T) (dir, commit string) {
	dir = t.TempDir()
	run := func(args ...string) string {
		printed, err := git(t.Context(), dir, args...)
		fixture.Must(t, err)
		return printed
	}
	commitAll := func() string {
		run("add", ".")
		run("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message=Add")
		return run("rev-parse", "HEAD")
	}
	run("init", "--initial-branch=main")
	run("config", "uploadpack.allowFilter", "true")

	for _, name := range []string{"fleet.yaml", "operators/a/1.0.0/csv.yaml", "operators/a/1.0.0/bundle.Dockerfile", "operators/a/2.0.0/csv.yaml"} {
		fixture.WriteFile(t, filepath.Join(dir, name), "pinned "+name)
	}
	for name, content := range fixture.Sample(t, "1.2.0").Files {
		fixture.WriteFile(t, filepath.Join(dir, "chart", name), string(content))
	}
	commit = commitAll()

	fixture.WriteFile(t, filepath.Join(dir, "fleet.yaml"), "later")
	commitAll()
	return dir, commit
}

func gitServer(t *testing.T, repository string) http.Handler {
	program, err := exec.LookPath("git")
	fixture.Must(t, err)
	return &cgi.Handler{
		Path: program,
		Args: []string{"http-backend"},
		Root: "/git",
		Env:  []string{"GIT_PROJECT_ROOT=" + repository, "GIT_HTTP_EXPORT_ALL=1"},
	}
}

func (u *upstream) provide(t *testing.T, location data.Location) error {
	t.Helper()
	text, err := yaml.Marshal(u.pins)
	fixture.Must(t, err)
	return provide(t.Context(), location, text)
}

func filesIn(t *testing.T, dir string) []string {
	t.Helper()
	var names []string
	fixture.Must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func TestDownloadsWhatIsPinnedOnce(t *testing.T) {
	u := newUpstream(t)
	cache := t.TempDir()
	location := data.Location{Dir: filepath.Join(cache, "data")}
	fixture.Must(t, u.provide(t, location))

	want := []string{
		"data/agones-charts/index.yaml", "data/agones-charts/sample-1.0.0.tgz", "data/agones-charts/sample-1.1.0.tgz",
		"data/agones-charts-odd/index.yaml", "data/agones-charts-odd/sample-2.0.0.tgz",
		"data/bundles/a-1.0.0/csv.yaml", "data/examples/fleet.yaml",
		"data/other-charts/index.yaml", "data/other-charts/sample-1.2.0.tgz", "data/other-charts/sample-2.0.0.tgz", "data/pins.yaml",
	}
	if diff := cmp.Diff(want, filesIn(t, cache)); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
	if fleet := fixture.ReadFile(t, filepath.Join(location.Dir, "examples/fleet.yaml")); fleet != "pinned fleet.yaml" {
		t.Errorf("the example is not the pinned commit's: %q", fleet)
	}
	index := fixture.ReadFile(t, filepath.Join(location.Dir, data.ChartIndex))
	if !strings.Contains(index, "- sample-1.1.0.tgz") || strings.Contains(index, "1.2.0") {
		t.Errorf("the index is not that of the pinned charts:\n%s", index)
	}

	before := u.requests.Load()
	fixture.Must(t, u.provide(t, location))
	if more := u.requests.Load() - before; more > 0 {
		t.Errorf("the second run made %d requests", more)
	}

	u.pins.Charts.Versions = []string{"1.2.0"}
	fixture.Must(t, u.provide(t, location))
	if charts := filesIn(t, filepath.Join(location.Dir, "agones-charts")); !slices.Equal(charts, []string{"index.yaml", "sample-1.2.0.tgz"}) {
		t.Errorf("after the pins changed, the charts are %v", charts)
	}
}

func TestATaggedChartTakesOnlyItsVersionFromThePins(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	fixture.Must(t, newUpstream(t).provide(t, data.Location{Dir: dir}))

	archive := fixture.ReadFile(t, filepath.Join(dir, "agones-charts-odd", "sample-2.0.0.tgz"))
	metadata := string(fixture.Unpack(t, "sample", "2.0.0", []byte(archive)).Files["Chart.yaml"])
	if !strings.Contains(metadata, "\nversion: 2.0.0") || !strings.Contains(metadata, "appVersion: 1.2.0") {
		t.Errorf("Chart.yaml is:\n%s", metadata)
	}

	index := fixture.ReadFile(t, filepath.Join(dir, "agones-charts-odd", "index.yaml"))
	if !strings.Contains(index, digestOf([]byte(archive))) {
		t.Errorf("the index lacks the archive's digest:\n%s", index)
	}
}

func TestAFailureNamesItsCauseAndKeepsTheEarlierData(t *testing.T) {
	for cause, spoil := range map[string]func(*testing.T, *upstream){
		"does not list sample 9.0.0": func(_ *testing.T, u *upstream) {
			u.pins.Charts.Versions = []string{"9.0.0"}
		},
		"sample-1.1.0.tgz has the digest": func(t *testing.T, u *upstream) {
			fixture.WriteFile(t, filepath.Join(u.charts, "sample-1.1.0.tgz"), "other bytes")
		},
		"sample-1.1.0.tgz: 404": func(t *testing.T, u *upstream) {
			fixture.Must(t, os.Remove(filepath.Join(u.charts, "sample-1.1.0.tgz")))
		},
		"1111: git fetch": func(_ *testing.T, u *upstream) {
			u.pins.Repositories[0].Commit = strings.Repeat("1", 40)
		},
		"packaging 2.0.0": func(_ *testing.T, u *upstream) {
			u.pins.OddCharts.Path = "operators"
		},
		"the commit has no operators/b": func(_ *testing.T, u *upstream) {
			u.pins.Repositories[0].Paths["bundles/b"] = "operators/b"
		},
	} {
		t.Run(cause, func(t *testing.T) {
			u := newUpstream(t)
			spoil(t, u)
			cache := t.TempDir()
			fixture.WriteFile(t, filepath.Join(cache, "data", "earlier"), "")

			err := u.provide(t, data.Location{Dir: filepath.Join(cache, "data")})
			if err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("got %v", err)
			}
			if left := filesIn(t, cache); !slices.Equal(left, []string{"data/earlier"}) {
				t.Errorf("the cache holds %v", left)
			}
		})
	}
}

func TestASuppliedFolderIsOnlyRead(t *testing.T) {
	u := newUpstream(t)
	location := data.Location{Dir: t.TempDir(), Supplied: true}
	if err := u.provide(t, location); err == nil || !strings.Contains(err.Error(), data.Variable) {
		t.Errorf("for an empty folder, got %v", err)
	}

	fixture.WriteFile(t, filepath.Join(location.Dir, data.ChartIndex), "")
	fixture.Must(t, u.provide(t, location))
	if files := filesIn(t, location.Dir); len(files) != 1 || u.requests.Load() > 0 {
		t.Errorf("made %d requests, and the folder holds %v", u.requests.Load(), files)
	}
}

func TestTheRealPinsNameCommitsInFull(t *testing.T) {
	var wanted pins
	fixture.Must(t, yaml.UnmarshalStrict(pinned, &wanted))
	if len(wanted.Charts.Versions) == 0 || len(wanted.Repositories) == 0 {
		t.Fatalf("the pins are %+v", wanted)
	}

	commits := slices.Collect(maps.Values(wanted.OddCharts.Commits))
	for _, repository := range wanted.Repositories {
		commits = append(commits, repository.Commit)
	}
	for _, commit := range commits {
		if len(commit) != 40 {
			t.Errorf("%q is not a checksum", commit)
		}
	}
}
