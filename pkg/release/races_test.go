package release_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"

	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/test/fixture"
)

const (
	otherDefaults = "adapt: {defaults: {replicas: 7}}"
	otherGroup    = "api: {group: other.example.com}"
)

// The rival releases the whole version while this run is in the middle of an upload.
func TestRivalWithAnotherConfigKeepsItsTags(t *testing.T) {
	for name, c := range map[string]struct{ moment, want string }{
		"the operator's layer": {`^POST /v2/org/sample/blobs/uploads/`, "1.0.0 1.1.0"},
		"the operator's bytes": {`^(PATCH|PUT) /v2/org/sample/blobs/uploads/`, "1.0.0 1.1.0"},
		"the bundle's bytes":   {`^(PATCH|PUT) /v2/org/sample-operator/blobs/uploads/`, "1.0.0 1.1.0"},
		"the catalog's bytes":  {beforeCatalog, "1.0.0 1.1.0-1"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.release("1.0.0")
			w.registry.Play(w.registry.CollectUntagged)

			var theirs map[string]string
			w.at(c.moment, func() {
				equal(t, "their failures", complaints(w.rival(otherSummary+"\n"+otherDefaults).try(t.Context(), "1.1.0")), "")
				theirs = w.tags()
			})
			w.release("1.1.0")

			if theirs["sample:v1.1.0"] == "" {
				t.Fatal("the rival never ran")
			}
			w.keeps(theirs)
			w.resolves()
			equal(t, "stable", w.channels()["stable"], c.want)
		})
	}
}

// The first write of the tag fails, and the rival publishes before the second.
func TestRetryOfATagLooksAgain(t *testing.T) {
	for tag, want := range map[string]string{
		"sample/manifests/v1.1.0":                  "1.0.0 1.1.0-1 1.1.1",
		"sample-operator/manifests/v1.1.0":         "1.0.0 1.1.0-1 1.1.1",
		"sample-operator-catalog/manifests/latest": "1.0.0 1.1.0 1.1.1",
	} {
		t.Run(tag, func(t *testing.T) {
			w := newWorld(t)
			w.release("1.0.0")

			var tried atomic.Bool
			var theirs map[string]string
			w.registry.Play(func(response http.ResponseWriter, request *http.Request) bool {
				isWrite := request.Method == http.MethodPut && strings.HasSuffix(request.URL.Path, "/"+tag)
				if !isWrite || tried.Swap(true) {
					return false
				}
				equal(t, "their failures", complaints(w.rival(otherSummary+"\n"+otherDefaults).try(t.Context(), "1.1.x")), "")
				theirs = w.tags()
				return fixture.Refuse(response, http.StatusBadGateway, "UNKNOWN", "try again")
			})
			w.release("1.1.0")

			w.keeps(theirs)
			equal(t, "stable", w.channels()["stable"], want)
		})
	}
}

// A program that makes no claim takes the operator's tag while this run uploads.
func TestRunThatLosesItsOperatorTagsNoBundleForIt(t *testing.T) {
	w := newWorld(t)
	other := w.rival(otherDefaults)
	other.options.Registry = w.registry.Host + "/other"
	other.release("1.0.0")
	w.registry.Play(w.registry.CollectUntagged)

	w.at(`^(PATCH|PUT) /v2/org/sample-operator/blobs/`, func() {
		equal(t, "error of their write", crane.Copy(w.registry.Backdoor+"/other/sample:v1.0.0", w.ref("sample:v1.0.0")), nil)
	})
	equal(t, "published", publishedIn(w.release("1.0.0")), "1.0.0-1")
	equal(t, "the bundle's tag", w.tags()["sample-operator:v1.0.0"], "")
	w.resolves()
}

func TestLeftoverOfAnotherAPIIsNotAdopted(t *testing.T) {
	for name, moment := range map[string]string{
		"operator":            beforeBundleTag,
		"operator and bundle": `^(PATCH|PUT) /v2/org/sample-operator-catalog/blobs/`,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.killAt(moment, "1.0.0")
			before := w.tags()

			w.extra = otherGroup
			equal(t, "published", publishedIn(w.release("1.0.0")), "1.0.0-1")
			w.keeps(before)
		})
	}
}

func TestLeftoverOfAnotherVersionOrPlatformIsNotAdopted(t *testing.T) {
	w := newWorld(t)
	w.killAt(beforeBundleTag, "1.0.0")

	w.options.Platforms = []oci.Platform{"linux/amd64", "linux/arm64"}
	equal(t, "published", publishedIn(w.release("1.0.0")), "1.0.0-1")
	fixture.Pull(t, w.ref("sample:v1.0.0-1"), "arm64")

	w.options.Platforms = nil
	fixture.Must(t, crane.Tag(w.ref("sample:v1.0.0"), "v1.1.0"))
	w.refuse("<=1.1.0", `sample:v1.1.0: it holds the chart "1.0.0"`)
}

func TestOperatorOfAnotherPackageIsLeftAlone(t *testing.T) {
	w := newWorld(t)
	w.rival("package: other-operator").release("1.0.0")
	w.writesNothing(func() {
		w.options.DryRun = true
		w.refuse("1.0.0", "cannot be adopted", "built for the package other-operator")
	})
}

func TestSecondRunInAFolderWaitsAndSaysSo(t *testing.T) {
	w := newWorld(t)
	second := w.rival("")
	second.dir = w.dir

	waiting := make(chan struct{})
	second.hear = func(text string) {
		if strings.Contains(text, "Waiting for another run in "+w.dir) {
			close(waiting)
		}
	}
	done := make(chan *release.Summary, 1)
	w.at(`^PUT `, func() {
		go func() { done <- second.try(t.Context(), "1.1.0") }()
		select {
		case <-waiting:
		case s := <-done:
			t.Error("the second run did not wait")
			done <- s
		}
	})

	w.release("1.0.0")
	succeeds(t, <-done)
	equal(t, "stable", w.channels()["stable"], "1.0.0 1.1.0")
	equal(t, "vendored", succeeds(t, w.project().Generate(t.Context(), true)).Charts, 2)
}
