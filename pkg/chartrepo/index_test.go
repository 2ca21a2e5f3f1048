package chartrepo_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
)

func readLock(t *testing.T, project string) string {
	t.Helper()
	return fixture.ReadFile(t, project+"/charts/sample/lock.yaml")
}

func TestIndexOfALargeRepository(t *testing.T) {
	const other = `  - apiVersion: v2
    appVersion: 4.5.6
    created: "2024-03-04T05:06:07.123456789Z"
    dependencies:
    - name: common
      repository: oci://example.com/charts
      version: 2.x.x
    description: A web server, a proxy, a cache and more.
    keywords:
    - web
    - http
    name: other
    urls:
    - https://example.com/other-1.2.3.tgz
    version: 1.2.3
`
	repo := fixture.Repository(t, fixture.Sample(t, "1.0.0"))
	index := fixture.ReadFile(t, repo+"/index.yaml") + "  other:\n" + strings.Repeat(other, 27<<20/len(other))
	fixture.WriteFile(t, repo+"/index.yaml", index)
	host := fixture.Serve(t, http.FileServer(http.Dir(repo)))
	contains(t, vendor(t, t.TempDir(), "http://"+host, http.DefaultTransport), "1.0.0 true <nil>")

	fixture.WriteFile(t, repo+"/index.yaml", "entries: ["+strings.Repeat("1,", 5_000_000)+"]")
	contains(t, vendor(t, t.TempDir(), repo, nil), "more than the limit of 8000000 values")
	fixture.Must(t, os.Truncate(repo+"/index.yaml", 65<<20))
	contains(t, vendor(t, t.TempDir(), repo, nil), "larger than the limit of 64 MiB")
}

func withoutDigests(t *testing.T, repo string) string {
	t.Helper()
	index := fixture.ReadFile(t, repo+"/index.yaml")
	fixture.WriteFile(t, repo+"/index.yaml", regexp.MustCompile(` *digest:.*\n`).ReplaceAllString(index, ""))
	return repo
}

func TestDigestFirstSeenIsLockedAndHeld(t *testing.T) {
	project, first := t.TempDir(), fixture.Sample(t, "1.0.0")
	changed := first.With("new", "x")
	digest := fmt.Sprintf("sha256:%x", sha256.Sum256(first.Archive(t)))
	expect := func(repo, want string) {
		t.Helper()
		if got := vendor(t, project, repo, nil); !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("got %q, want %q", got, want)
		}
		contains(t, readLock(t, project), "digest: "+digest)
	}

	repo := withoutDigests(t, fixture.Repository(t, first))
	expect(repo, "^1.0.0 true <nil> "+digest+"$")
	expect(repo, "^1.0.0 false <nil>$")
	expect(fixture.Repository(t, first), "^1.0.0 false <nil>$")
	expect(fixture.Repository(t, changed), "its digest changed upstream")

	fixture.Must(t, os.Remove(project+"/charts/sample/sample-1.0.0.tgz"))
	expect(withoutDigests(t, fixture.Repository(t, changed)), "its digest changed upstream")
	if got := files(t, project); got != "lock.yaml" {
		t.Errorf("left %s", got)
	}
	expect(repo, "^1.0.0 true <nil>$")
}

func TestAListingWithoutADigestDoesNotHideOneWith(t *testing.T) {
	repo := fixture.Repository(t, fixture.Sample(t, "1.0.0"))
	const bare = "  - {version: 1.0.0, urls: [sample-1.0.0.tgz]}\n"
	wrong := "  - {version: 1.0.0, urls: [sample-1.0.0.tgz], digest: " + strings.Repeat("a", 64) + "}\n"
	for _, entries := range []string{bare + wrong, wrong + bare} {
		fixture.WriteFile(t, repo+"/index.yaml", "entries:\n  sample:\n"+entries)
		contains(t, vendor(t, t.TempDir(), repo, nil), "but the index says sha256:aaaa")
	}
}
