//go:build real

package bench

import (
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

// project is a project folder, the Helm repository that it reads, and the registry that it publishes to.
type project struct{ dir, charts, host, namespace string }

func newProject(t *testing.T, namespace string) project {
	return project{dir: t.TempDir(), charts: harness.Shared("agones-charts"), host: harness.Registry(t), namespace: namespace}
}

// releaseNext publishes the newest chart as a later minor, from an empty folder, as for a new tag.
func (p project) releaseNext(t *testing.T, minor int) sample {
	newest := upstreamChart(t, "1.60.0")
	charts := []fixture.Chart{newest}
	for n := 61; n <= minor; n++ {
		charts = append(charts, newest.As(fmt.Sprintf("1.%d.0", n)))
	}

	p.dir, p.charts = t.TempDir(), fixture.Repository(t, charts...)
	tag := charts[len(charts)-1].Version
	return p.release(t, tag+";", "--versions", tag)
}

func upstreamChart(t *testing.T, version string) fixture.Chart {
	return fixture.Unpack(t, "agones", version, []byte(fixture.ReadFile(t, harness.UpstreamChart(version))))
}

// release must end by saying that it published what want says.
func (p project) release(t *testing.T, want string, flags ...string) sample {
	t.Helper()
	cmd := exec.Command(harness.Binary(), "-C", p.dir, "release",
		"--repo", p.charts, "--registry", p.host+"/"+p.namespace, "--platform", "linux/"+runtime.GOARCH)
	cmd.Args = append(cmd.Args, flags...)
	return measure(t, "Published: "+want, cmd)
}

func (p project) bundled(t *testing.T) []string {
	folders, err := filepath.Glob(p.dir + "/bundles/agones-operator/*")
	fixture.Must(t, err)

	var versions []string
	for _, folder := range folders {
		versions = append(versions, filepath.Base(folder))
	}
	return versions
}

// idleRequests counts what a release with nothing new asks of the registry, and fails if it writes.
func (p project) idleRequests(t *testing.T, flags ...string) int {
	var count atomic.Int32
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: p.host})
	p.host = fixture.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		count.Add(1)
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			t.Errorf("an idle release sent %s %s", r.Method, r.URL)
		}
		proxy.ServeHTTP(w, r)
	}))

	p.release(t, "nothing new", flags...)
	return int(count.Load())
}

// tenfold makes a repository with ten patch versions of each real chart.
func tenfold(t *testing.T, versions []string) string {
	archives := map[string][]byte{}
	for _, text := range versions {
		original, err := version.Parse(text)
		fixture.Must(t, err)
		chart := upstreamChart(t, text)

		for i := range uint64(10) {
			copied := original
			copied.Patch = original.Patch*10 + i
			archives[copied.String()] = chart.As(copied.String()).Archive(t)
		}
	}

	dir := t.TempDir()
	fixture.WriteRepository(t, dir, "agones", archives)
	return dir
}
