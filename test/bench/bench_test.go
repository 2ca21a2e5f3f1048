//go:build real

// Package bench times releases beside today's tools. It reports a missed target, and fails only if the work is not done.
package bench

import (
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

const rounds = 3

type sample struct{ seconds, megabytes float64 }

func measure(t *testing.T, want, name string, args ...string) sample {
	t.Helper()
	cmd, start := exec.Command(name, args...), time.Now()
	if out := harness.Output(t, cmd); !strings.Contains(out, want) {
		t.Fatalf("no %q in:\n%s", want, out)
	}
	return sample{time.Since(start).Seconds(), float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6}
}

// summarize gives the median time and the largest memory.
func summarize(samples []sample) sample {
	var seconds, megabytes []float64
	for _, s := range samples {
		seconds, megabytes = append(seconds, s.seconds), append(megabytes, s.megabytes)
	}
	slices.Sort(seconds)
	return sample{seconds[len(seconds)/2], slices.Max(megabytes)}
}

func release(t *testing.T, want, dir, repo, registry string, more ...string) sample {
	t.Helper()
	args := []string{"-C", dir, "release", "--repo", repo, "--registry", registry, "--platform", "linux/" + runtime.GOARCH}
	return measure(t, "Published: "+want, harness.Binary(), append(args, more...)...)
}

func TestBenchmark(t *testing.T) {
	host, charts := harness.Registry(t), harness.Shared("agones-charts")
	var full, one []sample
	var project, registry string
	for round := range rounds {
		full = append(full, release(t, "51 versions", t.TempDir(), charts, fmt.Sprint(host, "/full", round)))
		before := t.TempDir()
		project, registry = t.TempDir(), fmt.Sprint(host, "/one", round)
		release(t, "50 versions", before, charts, registry, "--versions", "<1.60")
		fixture.Must(t, os.CopyFS(project, os.DirFS(before)))
		one = append(one, release(t, "1.60.0; 50 from before", project, charts, registry))
	}
	ours, newTag := summarize(full), summarize(one)
	versions := bundled(t, project)

	baseline, scratch := harness.Shared("tools", "baseline-release"), t.TempDir()
	measure(t, "", baseline, host+"/baseline", scratch)
	theirs := measure(t, "", baseline, append([]string{host + "/baseline", scratch}, versions...)...)

	ourCheck, theirCheck := validation(t, project+"/bundles/agones-operator/1.60.0")
	few := t.TempDir()
	release(t, "1.60.0", few, charts, host+"/few", "--versions", "1.60.0")
	idleFew, idleAll := idleRequests(t, few, charts, host+"/few", "--versions", "1.60.0"), idleRequests(t, project, charts, registry)
	large := release(t, "510 versions", t.TempDir(), tenfold(t, versions), host+"/large")

	table := "\n| Work | Ours | Beside | Result | Target | |\n|---|---|---|---|---|---|\n"
	row := func(met bool, format string, args ...any) {
		table += fmt.Sprintf("| "+format+" | %s |\n", append(args, map[bool]string{true: "met", false: "MISSED"}[met])...)
	}
	row(theirs.seconds >= 8*ours.seconds, "Release of all 51 versions | %.1f s | today's tools, %.0f s | %.1f times faster | 8",
		ours.seconds, theirs.seconds, theirs.seconds/ours.seconds)
	row(ours.seconds >= 8*newTag.seconds, "One new version, with 50 published | %.2f s | the full release | 1/%.1f | 1/8",
		newTag.seconds, ours.seconds/newTag.seconds)
	row(idleAll <= idleFew, "Nothing new, with 51 published | %d requests, no write | with 1 published, %d | | no growth", idleAll, idleFew)
	row(theirCheck >= 10*ourCheck, "`validate` of the 1.60.0 bundle | %.2f s | operator-sdk and scorecard, %.1f s | %.1f times faster | 10",
		ourCheck, theirCheck, theirCheck/ourCheck)
	row(ours.megabytes < 600, "Peak memory of the full release | %.0f MB | | | 600 MB", ours.megabytes)
	row(large.seconds <= 11*ours.seconds, "510 versions, time | %.0f s | 51 versions | %.1f times | 11", large.seconds, large.seconds/ours.seconds)
	row(large.megabytes <= 2*ours.megabytes, "510 versions, memory | %.0f MB | 51 versions | %.1f times | 2", large.megabytes, large.megabytes/ours.megabytes)
	t.Log(table)
}

func bundled(t *testing.T, project string) []string {
	names, err := filepath.Glob(project + "/bundles/agones-operator/*")
	fixture.Must(t, err)
	for i, name := range names {
		names[i] = filepath.Base(name)
	}
	return names
}

func validation(t *testing.T, bundle string) (ours, theirs float64) {
	var ourRuns, theirRuns []sample
	for range 5 {
		ourRuns = append(ourRuns, measure(t, "0 errors", harness.Binary(), "validate", bundle))
		sum := measure(t, "", "operator-sdk", "bundle", "validate", bundle, "--select-optional", "suite=operatorframework")
		for test := range strings.FieldsSeq("basic-check-spec olm-bundle-validation olm-crds-have-validation olm-crds-have-resources olm-spec-descriptors olm-status-descriptors") {
			sum.seconds += measure(t, `"pass"`, harness.Shared("tools", "scorecard-test-on"), bundle, test).seconds
		}
		theirRuns = append(theirRuns, sum)
	}
	return summarize(ourRuns).seconds, summarize(theirRuns).seconds
}

// idleRequests counts what a release with nothing new asks of the registry, through a proxy that lets nothing be written.
func idleRequests(t *testing.T, project, charts, registry string, more ...string) int {
	host, namespace, _ := strings.Cut(registry, "/")
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: host})
	var mu sync.Mutex
	count := 0
	front := fixture.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if count++; r.Method != http.MethodGet && r.Method != http.MethodHead {
			t.Errorf("an idle release sent %s %s", r.Method, r.URL)
		}
		proxy.ServeHTTP(w, r)
	}))
	release(t, "nothing new", project, charts, front+"/"+namespace, more...)
	mu.Lock()
	defer mu.Unlock()
	return count
}

// tenfold makes a repository with ten patch versions of each real chart.
func tenfold(t *testing.T, versions []string) string {
	dir, archives := t.TempDir(), map[string][]byte{}
	for _, text := range versions {
		v, err := version.Parse(text)
		fixture.Must(t, err)
		chart, first := fixture.Unpack(t, "agones", text, []byte(fixture.ReadFile(t, harness.StockChart(text)))), v.Patch*10
		for v.Patch = first; v.Patch < first+10; v.Patch++ {
			archives[v.String()] = chart.As(v.String()).Archive(t)
		}
	}
	fixture.WriteRepository(t, dir, "agones", archives)
	return dir
}
