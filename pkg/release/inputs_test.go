package release_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/test/fixture"
)

// withInputs is a config that marks both images of a build.
func withInputs(mark int) string {
	return fmt.Sprintf("csv: {summary: Inputs %d.}\nadapt: {defaults: {replicas: %[1]d}}", mark)
}

var afterATag = map[string]string{"the bundle's tag": beforeBundleTag, "the catalog": beforeCatalog, "latest": beforeLatest}

func TestRebuildAfterAKillShipsTheFix(t *testing.T) {
	for name, moment := range afterATag {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.extra = withInputs(2)
			w.release("1.0.0")
			w.killRebuild(moment, "1.0.0", "A CVE.")
			before := w.tags()

			w.extra = withInputs(3)
			w.rebuild("1.0.0", "A CVE.")
			equal(t, "the head", strings.HasSuffix(w.walk("stable", "1.0.0"), "1.0.0-2"), true)
			equal(t, "inputs", inputsOf(t, w.registry.Backdoor+"/org", "1.0.0-2"), 3)
			expectIn(t, w.deprecations(), "Superseded by 1.0.0-2: A CVE.")
			w.keeps(before)
			w.writesNothing(func() { w.rebuild("1.0.0", "A CVE.") })
		})
	}
}

func TestRebuildAfterAKillShipsAPatchedBase(t *testing.T) {
	for name, moment := range afterATag {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.release("1.0.0")
			w.killRebuild(moment, "1.0.0", "A CVE.")

			fixture.Base{Architectures: both, Files: map[string][]byte{"base": []byte("patched")}}.Push(t, w.base("runtime"))
			w.rebuild("1.0.0", "A CVE.")
			equal(t, "the head", strings.HasSuffix(w.walk("stable", "1.0.0"), "1.0.0-2"), true)
			equal(t, "base", fixture.Files(t, fixture.Pull(t, w.ref("sample:v1.0.0-2"), "amd64"))["base"], "patched")
		})
	}
}

func TestRebuildThatLosesItsNumberTakesTheNext(t *testing.T) {
	w := newWorld(t)
	w.release("1.0.0")
	w.extra = withInputs(3)
	w.at(manifestWrites, func() { w.rival(withInputs(2)).rebuild("1.0.0", "Theirs.") })

	equal(t, "published", publishedIn(w.rebuild("1.0.0", "Ours.")), "1.0.0-2")
	equal(t, "inputs", inputsOf(t, w.registry.Backdoor+"/org", "1.0.0-2"), 3)
}

func TestReleaseAfterAKillShipsItsOwnInputs(t *testing.T) {
	for name, c := range map[string]struct {
		moment  string
		mark    int
		want    string
		adopted bool
	}{
		"other inputs, and no tag yet":     {`^PUT .*/sample-operator/blobs/`, 3, "1.0.0", false},
		"other inputs, and a claim":        {`^PUT .*/sample/manifests/v`, 3, "1.0.0-1", false},
		"other inputs, and an operator":    {beforeBundleTag, 3, "1.0.0-1", false},
		"other inputs, and both images":    {beforeCatalog, 3, "1.0.0-1", false},
		"the same inputs, and a claim":     {`^PUT .*/sample/manifests/v`, 2, "1.0.0", false},
		"the same inputs, and both images": {beforeCatalog, 2, "1.0.0", true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.extra = withInputs(2)
			w.killAt(c.moment, "1.0.0")

			w.extra = withInputs(c.mark)
			s := w.asPlanned("1.0.0")
			equal(t, "stable", w.channels()["stable"], c.want)
			equal(t, "inputs", inputsOf(t, w.registry.Backdoor+"/org", c.want), c.mark)
			equal(t, "adopted", s.Published[0].Adopted, c.adopted)
			equal(t, "announced", s.Announce[0].Version.String(), c.want)

			w.writesNothing(func() { w.release("1.0.0") })
			w.extra = withInputs(2)
			equal(t, "published with the first inputs again", publishedIn(w.release("1.0.0")), "")
		})
	}
}

func TestOnlyTheVersionsAskedForArePublished(t *testing.T) {
	for name, c := range map[string]struct{ extra, versions, setting string }{
		"by the config": {"chart: {versions: '<1.2'}", "", "chart.versions"},
		"by the flag":   {"", "<1.2", "--versions"},
		"by both":       {"chart: {versions: '<1.2'}", "<1.2", "--versions"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.extra = c.extra
			succeeds(t, w.project().Vendor(t.Context(), release.ChartOptions{Versions: rangeOf(t, "1.2.0")}))

			expectIn(t, w.release(c.versions).Notes, "1.2.0 is outside "+c.setting)
			w.options.Versions = rangeOf(t, c.versions)
			succeeds(t, w.project().Push(t.Context(), w.options))
			equal(t, "stable", w.channels()["stable"], "1.0.0 1.1.0 1.1.1")
			succeeds(t, w.project().Generate(t.Context(), true))

			equal(t, "published once it is named", publishedIn(w.release("1.2.0")), "1.2.0")
		})
	}
}

func TestVendoredPreReleaseIsNotPublishedUnasked(t *testing.T) {
	w := newWorld(t)
	w.options.Repo = fixture.Repository(t, fixture.Sample(t, "1.0.0"), fixture.Sample(t, "1.1.0").As("1.1.0-rc"))
	succeeds(t, w.project().Vendor(t.Context(), release.ChartOptions{Repo: w.options.Repo, Versions: rangeOf(t, "1.1.0-rc")}))
	equal(t, "published", publishedIn(w.release("")), "1.0.0")
}

func TestKilledReleaseOfAnotherVersionIsNotPublished(t *testing.T) {
	w := newWorld(t)
	w.killAt(beforeCatalog, "<=1.1.0")
	equal(t, "published", publishedIn(w.elsewhere().release("1.0.0")), "1.0.0")
}

// The rival does all its work while this run's write is on its way.
func TestOneRunWritesANewVersionsTags(t *testing.T) {
	for name, moment := range map[string]string{
		"the first round":    `^PUT .*/manifests/claim.*_1$`,
		"the second round":   `^PUT .*/manifests/claim.*_2$`,
		"the operator's tag": `^PUT .*/sample/manifests/v`,
		"the bundle's tag":   beforeBundleTag,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.registry.Play(watchTags(t))
			w.extra = withInputs(2)
			var theirs *release.Summary
			w.at(moment, func() { theirs = w.rival(withInputs(3)).try(t.Context(), "1.0.0") })

			w.release("1.0.0")
			if theirs == nil {
				t.Fatal("the rival never ran")
			}
			equal(t, "their inputs", inputsOf(t, w.registry.Backdoor+"/org", publishedIn(succeeds(t, theirs))), 3)
			w.verifies()
		})
	}
}

// Each run waits for the other before it writes a tag, which is the worst that two runs at the same instant can do.
func TestTwoRunsInStepMoveNoTag(t *testing.T) {
	w := newWorld(t)
	w.registry.Play(watchTags(t))
	writesTag := regexp.MustCompile(`^PUT .*/manifests/(v|claim|latest)`)

	meet, firstDone := make(chan struct{}), make(chan struct{})
	finish := sync.OnceFunc(func() { close(firstDone) })
	var runs sync.WaitGroup
	for _, mark := range []int{2, 3} {
		run := w.rival(withInputs(mark))
		run.intercept = func(request *http.Request) {
			if writesTag.MatchString(request.Method + " " + request.URL.Path) {
				select {
				case meet <- struct{}{}:
				case <-meet:
				case <-firstDone:
				}
			}
		}
		runs.Go(func() {
			defer finish()
			equal(t, "failures", complaints(run.try(t.Context(), "1.0.0")), "")
		})
	}
	runs.Wait()

	for build := range strings.FieldsSeq(w.channels()["stable"]) {
		inputsOf(t, w.registry.Backdoor+"/org", build)
	}
	w.verifies()
}
