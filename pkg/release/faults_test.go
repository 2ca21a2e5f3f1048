package release_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/crane"

	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/test/fixture"
)

var repositories = []string{"org/sample", "org/sample-operator", "org/sample-operator-catalog"}

func (w *world) withRobot() *fixture.Auth {
	auth := &fixture.Auth{Robot: "org+release", Password: "the-robot's-password"}
	w.login = registry.Credentials{Host: w.registry.Host, Username: auth.Robot, Password: auth.Password}
	w.registry.Play(auth.Fault)
	return auth
}

func hidesSecrets(t *testing.T, s *release.Summary, secrets ...string) {
	t.Helper()
	text, err := json.Marshal(s)
	fixture.Must(t, err)
	for _, secret := range secrets {
		if strings.Contains(string(text)+complaints(s), secret) {
			t.Errorf("%q shows in %s", secret, text)
		}
	}
}

func TestEverythingThatQuayDoesAtOnce(t *testing.T) {
	w := newWorld(t)
	auth, r := w.withRobot(), w.registry
	auth.TokenUses = 20
	r.Play(auth.Fault, r.StrictManifests, r.Immutable("latest"), r.CollectUntagged, r.ExpiredTags, r.PagedTags)
	w.options.Platforms = []oci.Platform{"linux/amd64", "linux/arm64"}
	w.release("<=1.1.0")
	w.elsewhere().release("")
	r.Requests()
	w.release("")
	equal(t, "manifests written by an idle run", fixture.Matching(r.Requests(), manifestWrites), []string{})
	equal(t, "stable", w.channels()["stable"], "1.0.0 1.1.0 1.1.1 1.2.0")
	r.Play(r.CollectUntagged)
	w.resolves()
}

func TestMissingRightIsNamedBeforeAnyUpload(t *testing.T) {
	w := newWorld(t)
	auth := w.withRobot()
	auth.ReadOnly = []string{"org/sample-operator"}
	s := w.refuse("", "push to "+w.registry.Host+"/org/sample-operator: ", "401")
	if text := complaints(s); strings.Contains(text, "/org/sample: ") || strings.Contains(text, "-catalog: ") {
		t.Errorf("a writable repository is blamed: %s", text)
	}
	equal(t, "uploads", fixture.Matching(w.registry.Requests(), "^(PUT|PATCH)"), []string{})
	hidesSecrets(t, s, auth.Secrets()...)
}

func TestWrongPasswordIsNotPrinted(t *testing.T) {
	w := newWorld(t)
	w.withRobot()
	w.login.Password = "hunter2"
	hidesSecrets(t, w.refuse("", "401", "REGISTRY_PASSWORD"), "hunter2", "b3JnK3JlbGVhc2U6aHVudGVyMg")
}

func TestPrivateRepositoriesHoldLatestBack(t *testing.T) {
	w := newWorld(t)
	auth := w.withRobot()
	auth.MakePublic("org/sample-operator")
	w.options.RequirePublic = true
	w.refuse("1.0.0", fmt.Sprintf("not moved: %[1]s/org/sample, %[1]s/org/sample-operator-catalog\n", w.registry.Host))
	equal(t, "latest", w.tags()[latest], "")
	before := w.tags()
	auth.MakePublic(repositories...)
	s := w.release("1.0.0")
	w.keeps(before)
	equal(t, "latest", w.tags()[latest], s.Catalog.Digest)
}

func TestDryRunCreatesNoRepository(t *testing.T) {
	w := newWorld(t)
	w.withRobot()
	w.options.DryRun = true
	w.intercept = func(request *http.Request) {
		if strings.Contains(request.URL.RawQuery, "push") {
			t.Errorf("asked for %s", request.URL)
		}
	}
	w.refuse("", "Nothing can be planned")
}

// Every request fails five times before it goes through.
func TestPassingFailuresAreRetried(t *testing.T) {
	w := newWorld(t)
	var mu sync.Mutex
	tries := map[string]int{}
	w.registry.Play(func(response http.ResponseWriter, request *http.Request) bool {
		mu.Lock()
		defer mu.Unlock()
		key := request.Method + request.URL.String()
		tries[key]++
		switch {
		case tries[key] <= 4:
			response.WriteHeader(http.StatusBadGateway)
		case tries[key] == 5:
			response.Header().Set("Retry-After", "77")
			response.WriteHeader(http.StatusTooManyRequests)
			_, _ = io.WriteString(response, "<html>Slow down</html>")
		}
		return tries[key] <= 5
	})
	w.release("1.0.0")
	if first := w.waits[:5]; !slices.IsSorted(first) || first[3] < 8*250*time.Millisecond || first[4] != 77*time.Second {
		t.Errorf("waited %v", first)
	}
	w.registry.Play()
	w.resolves()
}

// The registry takes each write, and the answer is lost.
func TestLostAnswersAreSurvived(t *testing.T) {
	w := newWorld(t)
	var seen sync.Map
	var lost atomic.Int32
	w.registry.Play(func(response http.ResponseWriter, request *http.Request) bool {
		key := request.Method + strings.Split(request.URL.Path, "/uploads/")[0] + fmt.Sprint(request.ContentLength) + request.URL.Query().Get("digest")
		_, again := seen.LoadOrStore(key, true)
		isWrite := request.Method == http.MethodPatch || request.Method == http.MethodPut
		if again || !isWrite {
			return false
		}
		forward := request.Clone(request.Context())
		forward.URL.Scheme, forward.URL.Host, forward.RequestURI = "http", w.registry.Backdoor, ""
		if answer, err := http.DefaultTransport.RoundTrip(forward); err == nil && answer.Body.Close() == nil {
			lost.Add(1)
		}
		response.WriteHeader(http.StatusGatewayTimeout)
		return true
	})
	w.release("1.0.0")
	if lost.Load() < 10 {
		t.Errorf("only %d answers were lost", lost.Load())
	}
	w.resolves()
}

func TestLastingFailureNeverMeansAbsent(t *testing.T) {
	for _, status := range []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusNotFound} {
		for _, target := range []string{"-catalog/manifests/latest", "-catalog/blobs/sha256", "/tags/list", "/sample/manifests/v1.1.0"} {
			if status == http.StatusNotFound && !strings.Contains(target, "blobs") {
				continue // there, 404 does mean absent
			}
			t.Run(fmt.Sprint(status, target), func(t *testing.T) {
				w := newWorld(t)
				w.release("1.0.0")
				before := w.tags()
				w.registry.Play(func(response http.ResponseWriter, request *http.Request) bool {
					return request.Method != http.MethodPut && strings.Contains(request.URL.Path, target) && fixture.Refuse(response, status, "UNKNOWN", "no")
				})
				w.elsewhere().refuse("1.1.0", fmt.Sprint(status))
				equal(t, "tags", w.tags(), before)
			})
		}
	}
}

func TestImmutableLatestIsExplained(t *testing.T) {
	w := newWorld(t)
	w.registry.Play(w.registry.Immutable())
	w.release("1.0.0")
	w.release("1.0.0")
	w.refuse("1.1.0", "TAG_IMMUTABLE", `Exempt the tag "latest"`)
	w.resolves()
}

// Only a write changes what the next run finds, so these are all the states that a kill can leave.
func TestKilledAtEveryWrite(t *testing.T) {
	// kill releases 1.1.0 on top of 1.0.0, is killed at the nth write, and reports how many it came to.
	kill := func(w *world, n int32) int32 {
		w.release("1.0.0")
		r := w.registry
		r.Play(r.Immutable("latest"), r.CollectUntagged, r.PagedTags)
		ctx, cancel := context.WithCancel(w.t.Context())
		defer cancel()
		var count atomic.Int32
		w.intercept = func(request *http.Request) {
			isRead := request.Method == http.MethodGet || request.Method == http.MethodHead
			if !isRead && count.Add(1) == n {
				cancel()
			}
		}
		w.try(ctx, "1.1.0")
		w.intercept = nil
		return count.Load()
	}
	var total int32
	t.Run("count", func(t *testing.T) {
		t.Run("whole", func(t *testing.T) { total = kill(newWorld(t), -1) })
	})
	if total < 20 {
		t.Fatalf("a release took only %d writes", total)
	}
	for n := int32(1); n <= total; n++ {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			w := newWorld(t)
			kill(w, n)
			w.resolves()
			before := w.tags()
			// Every other time, the next run would make other bytes.
			if n%2 == 0 {
				w.tool, w.extra = "two", otherSummary+"\nadapt: {defaults: {replicas: 7}}"
			}
			want := "1.0.0 1.1.0"
			bundleTags, err := crane.ListTags(w.ref("sample-operator"))
			fixture.Must(t, err)
			isClaimed := len(fixture.Matching(bundleTags, "^claim_v1.1.0")) > 0
			isLogged := len(fixture.Matching(slices.Collect(maps.Keys(before)), "-catalog:v1.1.0")) > 0
			if n%2 == 0 && isClaimed && !isLogged {
				want = "1.0.0 1.1.0-1"
			}
			w.elsewhere().release("1.1.0")
			w.keeps(before)
			w.resolves()
			equal(t, "stable", w.channels()["stable"], want)
		})
	}
}

func TestLeftoverOperatorGetsNoBundleThatDoesNotFitIt(t *testing.T) {
	w := newWorld(t)
	w.extra = "images: {mirrors: [{source: registry.example.com/sample, mirror: old.example.com/mirror}]}"
	w.registry.Play(func(response http.ResponseWriter, request *http.Request) bool {
		return request.Method == http.MethodPut && strings.HasSuffix(request.URL.Path, "/sample-operator/manifests/v1.0.0") &&
			fixture.Refuse(response, http.StatusBadRequest, "UNKNOWN", "no")
	})
	w.refuse("1.0.0", "400")
	w.registry.Play()
	w.extra = ""
	s := w.release("1.0.0")
	equal(t, "published", publishedIn(s), "1.0.0-1")
	if related := fmt.Sprint(w.catalogAt(latest).Bundles[0].RelatedImages); strings.Contains(related, "old.example.com") {
		t.Errorf("the bundle lists %s, which today's chart does not run", related)
	}
}

func TestForeignTagIsLeftAlone(t *testing.T) {
	for _, tag := range []string{"sample:v1.0.0", "sample-operator:v1.0.0"} {
		t.Run(tag, func(t *testing.T) {
			w := newWorld(t)
			fixture.Base{Architectures: both}.Push(t, w.ref(tag))
			before := w.tags()
			w.refuse("1.0.0", tag, "list 1.0.0-1 under catalog.rebuilds")
			w.extra = "catalog: {rebuilds: [1.0.0-1]}"
			equal(t, "published", publishedIn(w.release("1.0.0")), "1.0.0-1")
			w.keeps(before)
		})
	}
}

func TestAnotherReleaseIsNotOverwritten(t *testing.T) {
	for name, c := range map[string]struct{ at, theirs, want string }{
		"it moves latest":           {"PUT /v2/org/sample-operator/manifests/v1.1.0", "1.1.1", "1.0.0 1.1.0 1.1.1"},
		"it finds the tag claimed":  {"HEAD /v2/org/sample/manifests/v1.1.0", "1.1.0", "1.0.0 1.1.0-1"},
		"it comes before the claim": {"POST /v2/org/sample/blobs/uploads/", "1.1.0", "1.0.0 1.1.0"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.release("1.0.0")
			other := w.rival(otherSummary)
			var theirTags map[string]string
			w.at(c.at, func() {
				equal(t, "their failures", complaints(other.try(t.Context(), c.theirs)), "")
				theirTags = w.tags()
			})
			w.release("1.1.0")
			w.keeps(theirTags)
			equal(t, "stable", w.channels()["stable"], c.want)
			w.resolves()
		})
	}
}

func TestDeletedLatestLosesNoVersion(t *testing.T) {
	w := newWorld(t)
	w.release("<1.2")
	fixture.Must(t, crane.Delete(w.ref(latest)))
	before := w.tags()
	w.registry.Play(w.registry.PagedTags)
	w.elsewhere().release("1.2.0")
	w.keeps(before)
	equal(t, "stable", w.channels()["stable"], "1.0.0 1.1.0 1.1.1 1.2.0")
}
