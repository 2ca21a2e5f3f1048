package chartrepo_test

import (
	"archive/tar"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/chartrepo"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/test/fixture"
)

var sample = config.Chart{Name: "sample", TagValue: "image.tag"}

// vendor returns one line for each outcome, or the error of the whole run.
func vendor(t *testing.T, project, location string, network http.RoundTripper) string {
	t.Helper()
	store, err := chartrepo.OpenStore(project, sample)
	if err != nil {
		return err.Error()
	}
	repo, err := chartrepo.Open(location, project, registry.RetryTransport{Next: network, Wait: func(context.Context, time.Duration) error { return nil }})
	if err != nil {
		return err.Error()
	}
	result, err := store.Vendor(t.Context(), repo, version.Range{})
	if err != nil {
		return err.Error()
	}
	lines := result.Ignored
	for _, o := range result.Outcomes {
		lines = append(lines, strings.TrimSpace(fmt.Sprintln(o.Version, o.Fetched, o.Err, o.FirstSeenDigest)))
	}
	return strings.Join(lines, "\n")
}

func contains(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func files(t *testing.T, project string) string {
	t.Helper()
	set, err := fileset.ReadDir(filepath.Join(project, "charts/sample"))
	fixture.Must(t, err)
	return strings.Join(set.Names(), " ")
}

func TestBadChartIsRefusedAndTheRestVendored(t *testing.T) {
	good, c := fixture.Sample(t, "1.0.0"), fixture.Sample(t, "1.1.0")
	whole := c.Archive(t)
	many := make([]*tar.Header, 2000)
	for i := range many {
		many[i] = &tar.Header{Name: fmt.Sprint("sample/", i)}
	}
	for want, archive := range map[string][]byte{
		`its appVersion is "1.1.0-dev"`:          c.Edited(t, "Chart.yaml", "appVersion: 1.1.0", "appVersion: 1.1.0-dev").Archive(t),
		`its image tag is "latest"`:              c.Edited(t, "values.yaml", "tag: 1.1.0", "tag: latest").Archive(t),
		`its version is "1.2.0"`:                 c.As("1.2.0").Archive(t),
		`holds the chart "other"`:                c.Edited(t, "Chart.yaml", "name: sample", "name: other").Archive(t),
		"is cut short":                           whole[:len(whole)/2],
		"archive is cut short":                   whole[:len(whole)-4],
		"not an intact gzipped tar":              []byte("<html>Not the chart</html>"),
		`"sample/../../x" escapes`:               c.Archive(t, &tar.Header{Name: "sample/../../x"}),
		`"/etc/x" escapes`:                       c.Archive(t, &tar.Header{Name: "/etc/x"}),
		`"other/x" escapes`:                      c.Archive(t, &tar.Header{Name: "other/x"}),
		"is a link":                              c.Archive(t, &tar.Header{Name: "sample/x", Typeflag: tar.TypeSymlink, Linkname: "/"}),
		`"sample/values.yaml" twice`:             c.Archive(t, &tar.Header{Name: "sample/values.yaml"}),
		"unpacks to more than the limit of 50 M": c.Archive(t, &tar.Header{Name: "sample/x", Size: 51 << 20}),
		"limit of 2000 files":                    c.Archive(t, many...),
		"larger than the limit of 10 MiB":        make([]byte, 11<<20),
	} {
		project, repo := t.TempDir(), t.TempDir()
		fixture.WriteRepository(t, repo, "sample", map[string][]byte{"1.0.0": good.Archive(t), "1.1.0": archive})
		contains(t, vendor(t, project, repo, nil), "1.0.0 true <nil>\n1.1.0 false ", want)
		if got := files(t, project); got != "lock.yaml sample-1.0.0.tgz" || strings.Contains(fixture.ReadFile(t, project+"/charts/sample/lock.yaml"), "1.1.0") {
			t.Errorf("%s: left %s", want, got)
		}
	}
}

func TestLockHoldsUpstreamToItsWord(t *testing.T) {
	project, c := t.TempDir(), fixture.Sample(t, "1.0.0")
	repo, vendored := fixture.Repository(t, c), filepath.Join(project, "charts/sample/sample-1.0.0.tgz")
	contains(t, vendor(t, project, repo, nil), "1.0.0 true <nil>")
	contains(t, vendor(t, project, repo, nil), "1.0.0 false <nil>")
	lock := fixture.ReadFile(t, project+"/charts/sample/lock.yaml")
	contains(t, lock, "formatVersion: 1\n", "url: file://"+repo+"/sample-1.0.0.tgz\n", "digest: sha256:", "date: 2026-01-15T12:00:00Z\n")

	fixture.WriteFile(t, vendored, "damaged")
	contains(t, vendor(t, project, repo, nil), "1.0.0 true <nil>")
	contains(t, vendor(t, project, fixture.Repository(t, c.With("new", "x")), nil), "its digest changed upstream")
	if fixture.ReadFile(t, vendored) != string(c.Archive(t)) || fixture.ReadFile(t, project+"/charts/sample/lock.yaml") != lock {
		t.Error("the vendored copy or its lock changed")
	}

	fixture.WriteFile(t, repo+"/sample-1.0.0.tgz", string(c.With("new", "x").Archive(t)))
	contains(t, vendor(t, t.TempDir(), repo, nil), "but the index says sha256:")
	fixture.WriteFile(t, project+"/charts/sample/lock.yaml", strings.Replace(lock, "formatVersion: 1", "formatVersion: 2", 1))
	contains(t, vendor(t, project, repo, nil), "upgrade agones-olm")
}

func TestIndexAsPeopleWriteIt(t *testing.T) {
	repo := filepath.Join(t.TempDir(), "dépôt de charts #1")
	fixture.WriteRepository(t, repo, "sample", map[string][]byte{"1.60.0": fixture.Sample(t, "1.0.0").As("1.60.0").Archive(t)})
	plain := fixture.ReadFile(t, repo+"/index.yaml")
	compact, err := yaml.YAMLToJSON([]byte(plain))
	fixture.Must(t, err)
	tabbed, err := json.MarshalIndent(json.RawMessage(compact), "", "\t")
	fixture.Must(t, err)
	for _, index := range []string{
		"\uFEFF# comment\r\n---\r\n" + strings.ReplaceAll(plain, "\n", "\r\n"),
		string(tabbed),
		strings.Replace(plain, "version: 1.60.0", "version: 1.60", 1),
		strings.Replace(plain, "version: 1.60.0", "version: 'v1.60.0'", 1),
		strings.Replace(plain, "digest: ", "digest: sha256:", 1),
		strings.Replace(plain, `"2026-01-15T12:00:00Z"`, "2026-01-15 14:00:00.123+02:00", 1),
		strings.Replace(plain, "- sample-", "- https://charts.example.com/stable/sample-", 1),
	} {
		fixture.WriteFile(t, repo+"/index.yaml", index)
		project := t.TempDir()
		contains(t, vendor(t, project, repo+"/", nil), "1.60.0 true <nil>")
		contains(t, fixture.ReadFile(t, project+"/charts/sample/lock.yaml"), "date: 2026-01-15T12:00:00Z")
	}
	for want, index := range map[string]string{
		"not a Helm repository index":    "<html>Log in</html>",
		"does not list the chart sample": strings.Replace(plain, "  sample:", "  other:", 1),
		"is not a SHA-256 digest":        strings.Replace(plain, "digest: ", "digest: md5:", 1),
		"outside the repository":         strings.Replace(plain, "- sample-", "- ../x/other-", 1),
		"twice, with different digests":  plain + "  - {version: 1.60.0, urls: [a], digest: " + strings.Repeat("a", 64) + "}\n",
		`line 10: "nightly" is not a`:    plain + "  - {version: nightly}\n",
	} {
		fixture.WriteFile(t, repo+"/index.yaml", index)
		contains(t, vendor(t, t.TempDir(), repo, nil), want)
	}
}

func TestRedirectsRetriesAndLogins(t *testing.T) {
	repo := fixture.Repository(t, fixture.Sample(t, "1.0.0"))
	var tries atomic.Int32
	bucket := fixture.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		data, _ := os.ReadFile(filepath.Join(repo, filepath.Base(r.URL.Path)))
		switch try := tries.Add(1); try % 3 {
		case 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		case 2:
			w.Header().Set("Content-Length", fmt.Sprint(len(data)))
			_, _ = w.Write(data[:10])
		default:
			if strings.HasSuffix(r.URL.Path, ".tgz") {
				w.Header().Set("Content-Encoding", "gzip")
			}
			_, _ = w.Write(data)
		}
	}))
	site := fixture.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "hunter2" || r.URL.RawQuery != "key=hunter2" || filepath.Dir(r.URL.Path) != "/chart/stable" {
			http.Error(w, "no", http.StatusUnauthorized)
			return
		}
		http.Redirect(w, r, "http://"+bucket+"/bucket/"+filepath.Base(r.URL.Path), http.StatusTemporaryRedirect)
	}))
	project := t.TempDir()
	contains(t, vendor(t, project, "http://me:hunter2@"+site+"/chart/stable?key=hunter2", http.DefaultTransport), "1.0.0 true <nil>")
	contains(t, fixture.ReadFile(t, project+"/charts/sample/lock.yaml"), "url: http://"+site+"/chart/stable/sample-1.0.0.tgz\n")
	if got := vendor(t, project, "http://me:hunter3@"+site+"/chart/stable", http.DefaultTransport); !strings.Contains(got, "401") || strings.Contains(got, "hunter") {
		t.Errorf("got %s", got)
	}
}

func TestProxy(t *testing.T) {
	repo := fixture.Repository(t, fixture.Sample(t, "1.0.0"))
	proxy := fixture.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Host == "charts.example.com" {
			_, _ = io.WriteString(w, fixture.ReadFile(t, repo+r.URL.Path))
		}
	}))
	network := &http.Transport{Proxy: http.ProxyURL(&url.URL{Scheme: "http", Host: proxy})}
	contains(t, vendor(t, t.TempDir(), "http://charts.example.com", network), "1.0.0 true <nil>")
}
