package release_test

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/crane"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func TestMain(m *testing.M) { os.Exit(fixture.WithFakeCompiler(m)) }

var both = []string{"amd64", "arm64"}

// world is a registry, and the settings of the next release to it.
type world struct {
	t        *testing.T
	registry *fixture.Registry
	dir      string
	// extra is appended to a config that extends the sample's.
	extra   string
	tool    string
	login   registry.Credentials
	options release.Options
	// intercept sees each request to a registry before it is sent.
	intercept func(*http.Request)
	// hear gets what the run says to the user.
	hear func(string)

	mu    sync.Mutex
	waits []time.Duration
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{t: t, registry: fixture.NewRegistry(t), dir: t.TempDir(), tool: "one"}
	w.options.Registry = w.registry.Host + "/org"
	w.options.DefaultPlatforms = []oci.Platform{"linux/amd64"}
	w.options.CatalogBase = catalog.NoBase // so that nothing is compiled
	fixture.Base{Architectures: both}.Push(t, w.base("runtime"))
	return w
}

func (w *world) base(name string) string { return w.registry.Backdoor + "/base/" + name + ":v1" }

// Step and Say make the world the run's Progress.
func (*world) Step(string, string, int, int) {}

func (w *world) Say(text string) {
	if w.hear != nil {
		w.hear(text)
	}
}

// RoundTrip makes the world the run's network.
func (w *world) RoundTrip(request *http.Request) (*http.Response, error) {
	if !strings.HasPrefix(request.URL.Host, "127.0.0.1:") {
		return nil, fmt.Errorf("a test reached for %s", request.URL.Host)
	}
	if w.intercept != nil && request.URL.Scheme == "http" {
		w.intercept(request)
	}
	return http.DefaultTransport.RoundTrip(request)
}

func (w *world) project() *release.Project {
	w.t.Helper()
	file := filepath.Join(w.t.TempDir(), "test.yaml")
	fixture.WriteFile(w.t, file, fmt.Sprintf("extends: sample\noperator: {baseImage: %q}\n%s\n", w.base("runtime"), w.extra))
	cfg, err := config.Load(w.dir, file)
	fixture.Must(w.t, err)
	transport := registry.RetryTransport{Next: w, Wait: func(_ context.Context, delay time.Duration) error {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.waits = append(w.waits, delay)
		return nil
	}}
	return &release.Project{
		Dir: w.dir, Config: cfg, CacheDir: os.Getenv("AGONES_OLM_CACHE"), ToolBuild: func() string { return w.tool },
		Transport: transport, Registry: registry.New(w.login, transport), Progress: w,
	}
}

func (w *world) try(ctx context.Context, versions string) *release.Summary {
	w.t.Helper()
	options := w.options
	var err error
	options.Versions, err = version.ParseRange(versions)
	fixture.Must(w.t, err)
	return w.project().Release(ctx, options)
}

func (w *world) release(versions string) *release.Summary {
	w.t.Helper()
	return succeeds(w.t, w.try(w.t.Context(), versions))
}

// refuse runs a release that must fail, with each of the texts in its errors and findings.
func (w *world) refuse(versions string, texts ...string) *release.Summary {
	w.t.Helper()
	return fails(w.t, w.try(w.t.Context(), versions), texts...)
}

// rival is another machine that releases to the same registry.
func (w *world) rival(extra string) *world {
	return &world{t: w.t, registry: w.registry, dir: w.t.TempDir(), tool: "rival", extra: extra, options: w.options}
}

// at calls act once, just before the first request that matches a regular expression.
func (w *world) at(pattern string, act func()) {
	matcher := regexp.MustCompile(pattern)
	var once sync.Once
	w.intercept = func(request *http.Request) {
		if matcher.MatchString(request.Method + " " + request.URL.Path) {
			once.Do(act)
		}
	}
}

// killAt runs a release, and stops it just before the first request that matches.
func (w *world) killAt(pattern, versions string) {
	w.t.Helper()
	ctx, cancel := context.WithCancel(w.t.Context())
	defer cancel()
	w.at(pattern, cancel)
	fails(w.t, w.try(ctx, versions), "canceled")
	w.intercept = nil
}

// elsewhere moves to an empty project folder.
func (w *world) elsewhere() *world {
	w.dir = w.t.TempDir()
	return w
}

func succeeds(t *testing.T, s *release.Summary) *release.Summary {
	t.Helper()
	if len(s.Failed) > 0 {
		t.Fatalf("failed: %s", complaints(s))
	}
	return s
}

func fails(t *testing.T, s *release.Summary, texts ...string) *release.Summary {
	t.Helper()
	if len(s.Failed) == 0 {
		t.Fatalf("succeeded; want a failure with %q", texts)
	}
	for _, text := range texts {
		if !strings.Contains(complaints(s), text) {
			t.Errorf("no %q in:\n%s", text, complaints(s))
		}
	}
	return s
}

func complaints(s *release.Summary) string {
	var text string
	for _, f := range s.Failed {
		text += fmt.Sprintln(f.Stage, f.Version, f.Error)
	}
	for _, f := range s.Report.Findings {
		text += fmt.Sprintf("%s %s:%d %s\n", f.Rule, f.File, f.Line, f.Message)
	}
	return text
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func publishedIn(s *release.Summary) string {
	var versions []string
	for _, p := range s.Published {
		versions = append(versions, p.Version.String())
	}
	return strings.Join(versions, " ")
}

const latest = "sample-operator-catalog:latest"

func (w *world) ref(repositoryAndTag string) string {
	return w.registry.Backdoor + "/org/" + repositoryAndTag
}

// tags leaves out the claims, which name no image of a release.
func (w *world) tags() map[string]string {
	tags := fixture.Tags(w.t, w.registry.Backdoor+"/org", "sample", "sample-operator", "sample-operator-catalog")
	maps.DeleteFunc(tags, func(tag, _ string) bool { return strings.Contains(tag, ":claim_") })
	return tags
}

// keeps fails unless every tag from before, but for "latest", is where it was.
func (w *world) keeps(before map[string]string) {
	w.t.Helper()
	now := w.tags()
	for tag, digest := range before {
		if tag != latest && now[tag] != digest {
			w.t.Errorf("%s moved from %s to %q", tag, digest, now[tag])
		}
	}
}

func (w *world) catalogAt(tag string) *declcfg.DeclarativeConfig {
	w.t.Helper()
	files := fixture.Files(w.t, fixture.Pull(w.t, w.ref(tag), "amd64"))
	content, err := declcfg.LoadReader(strings.NewReader(files["configs/sample-operator/catalog.yaml"]))
	fixture.Must(w.t, err)
	_, err = declcfg.ConvertToModel(*content)
	fixture.Must(w.t, err)
	return content
}

// channels gives each published channel as its entries in order, having checked that each replaces the one before.
func (w *world) channels() map[string]string {
	w.t.Helper()
	channels := map[string]string{}
	for _, c := range w.catalogAt(latest).Channels {
		var versions []string
		for i, e := range c.Entries {
			versions = append(versions, e.Name[len("sample-operator.v"):])
			if i > 0 && e.Replaces != c.Entries[i-1].Name {
				w.t.Errorf("%s replaces %q", e.Name, e.Replaces)
			}
		}
		channels[c.Name] = strings.Join(versions, " ")
	}
	return channels
}

// resolves fails unless every image that any catalog names in the registry can be pulled whole, through the front.
func (w *world) resolves() {
	w.t.Helper()
	var images []string
	for tag := range w.tags() {
		if !strings.HasPrefix(tag, "sample-operator-catalog:") {
			continue
		}
		for _, b := range w.catalogAt(tag).Bundles {
			for _, related := range b.RelatedImages {
				if strings.HasPrefix(related.Image, w.registry.Host) {
					images = append(images, related.Image)
				}
			}
		}
	}
	for _, reference := range slices.Compact(slices.Sorted(slices.Values(images))) {
		img, err := crane.Pull(reference)
		if err == nil {
			err = validate.Image(img)
		}
		if err != nil || !strings.Contains(reference, "@sha256:") {
			w.t.Errorf("%s does not resolve by digest: %v", reference, err)
		}
	}
}

const manifestWrites = `^PUT .*/manifests/`
