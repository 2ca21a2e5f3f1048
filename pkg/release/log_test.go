package release_test

import (
	"context"
	"encoding/json"
	"net/http"
	"path"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/mirror"
	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/test/fixture"
)

// The moments of a run, as the requests that they come just before.
const (
	beforeBundleTag    = `^PUT .*/sample-operator/manifests/v`
	beforeCatalog      = `^(PATCH|PUT) .*-catalog/blobs/`
	beforePermanentTag = `^PUT .*-catalog/manifests/v`
	beforeLatest       = `^PUT .*-catalog/manifests/latest`
)

// interrupt stops a command just before the first request that matches.
func (w *world) interrupt(pattern string, run func(context.Context) error) {
	w.t.Helper()
	ctx, cancel := context.WithCancel(w.t.Context())
	defer cancel()
	w.at(pattern, cancel)
	expectError(w.t, run(ctx), "canceled")
	w.intercept = nil
}

func (w *world) killRebuild(pattern, versions, reason string) {
	w.t.Helper()
	w.interrupt(pattern, func(ctx context.Context) error { return errorOf(w.tryRebuild(ctx, versions, reason)) })
}

func (w *world) pointLatestAt(permanent string) {
	fixture.Must(w.t, crane.Tag(w.ref(path.Base(permanent)), "latest"))
}

func (w *world) parents() []string {
	var record struct{ Lineage struct{ Parents []string } }
	files := fixture.Files(w.t, fixture.Pull(w.t, w.ref(latest), "amd64"))
	fixture.Must(w.t, json.Unmarshal([]byte(files[catalog.RecordFile]), &record))
	return record.Lineage.Parents
}

func TestWithdrawalOutlastsASlowRelease(t *testing.T) {
	for name, moment := range map[string]string{"its permanent tag": beforePermanentTag, "latest": beforeLatest} {
		t.Run(name, func(t *testing.T) {
			w := newSigningWorld(t)
			w.release("<=1.1.1")
			w.at(moment, func() { w.rival("").withdraw("1.1.0") })

			s := w.release("1.2.0")
			equal(t, "stable", w.channels()["stable"], "1.0.0 1.1.1 1.2.0")
			equal(t, "published", publishedIn(s), "1.2.0")
			equal(t, "announced", len(s.Announce), 1)
			w.verifies()
			w.writesNothing(func() { w.release("") })
		})
	}
}

func TestReleaseOutlastsASlowWithdrawal(t *testing.T) {
	for name, moment := range map[string]string{"its permanent tag": beforePermanentTag, "latest": beforeLatest} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.release("<=1.1.1")
			w.at(moment, func() { w.rival("").release("1.2.0") })

			equal(t, "withdrawn", len(w.withdraw("1.1.0").Withdrawn), 1)
			equal(t, "stable", w.channels()["stable"], "1.0.0 1.1.1 1.2.0")
			w.verifies()
		})
	}
}

func TestLaterConfigOutlastsASlowRelease(t *testing.T) {
	w := newSigningWorld(t)
	w.release("1.0.0")
	w.extra = withInputs(2)
	var theirs *release.Summary
	w.at(beforeLatest, func() { theirs = w.rival(withInputs(3)).release("1.1.0") })

	equal(t, "published", publishedIn(w.release("1.1.0")), "1.1.0")
	equal(t, "latest", w.tags()[latest], theirs.Catalog.Digest)
	w.verifies()
}

func TestUndoOutlastsASlowWithdrawal(t *testing.T) {
	w := newWorld(t)
	w.release("<=1.1.1")
	w.at(beforeLatest, func() { w.rival("").undo("1.1.0") })

	equal(t, "withdrawn", len(w.withdraw("1.1.0").Withdrawn), 1)
	equal(t, "stable", w.channels()["stable"], "1.0.0 1.1.0 1.1.1")
	w.verifies()
}

func TestForkIsReportedAndMerged(t *testing.T) {
	w := newWorld(t)
	first := w.release("<=1.1.1").Catalog
	var withdrawal string
	w.at(beforePermanentTag, func() {
		withdrawal = w.rival("").withdraw("1.1.0").Catalog.Digest
		equal(t, "parents", w.parents(), []string{first.Digest})
		w.registry.Play(func(answer http.ResponseWriter, request *http.Request) bool {
			return request.Method != http.MethodPut && fixture.Refuse(answer, http.StatusBadRequest, "UNKNOWN", "down")
		})
	})
	w.refuse("1.2.0", "400")
	w.registry.Play()

	equal(t, "faults", w.faults(w.place(), nil), "forked "+latest)
	_, err := w.tryMirror(t.Context(), w.place(), folder(t), mirror.Request{})
	expectError(t, err, "has forked")

	w.elsewhere().release("1.0.0")
	equal(t, "stable", w.channels()["stable"], "1.0.0 1.1.1 1.2.0")
	equal(t, "parents", len(w.parents()), 2)
	expectIn(t, w.parents(), withdrawal)
	w.verifies()
}

func TestReleaseThatCrossesTheLastWithdrawalOfAMinorWaits(t *testing.T) {
	w := newWorld(t)
	w.release("<=1.1.0")
	w.at(beforePermanentTag, func() { w.rival("").withdraw("1.1.0") })

	s := w.release("1.2.0")
	equal(t, "published", publishedIn(s), "")
	equal(t, "waiting", len(s.Waiting), 1)
	equal(t, "stable", w.channels()["stable"], "1.0.0")
	w.verifies()

	w.rebuild("1.1.0", "Fixed.")
	w.release("1.2.0")
	equal(t, "the way up", w.walk("stable", "1.0.0"), "1.1.0-1 1.2.0")
}

// Each withdrawal leaves a build of 1.1, and together they would leave none.
func TestWithdrawalThatLosesARaceIsRefused(t *testing.T) {
	for _, c := range []struct{ slow, quick string }{{"1.1.0", "1.1.1"}, {"1.1.1", "1.1.0"}} {
		t.Run(c.slow, func(t *testing.T) {
			w := newSigningWorld(t)
			first := w.release("").Catalog.Permanent
			w.at(beforePermanentTag, func() { w.rival("").withdraw(c.quick) })

			done, err := w.tryWithdraw(c.slow, catalog.WithdrawRequest{Reason: "Faulty."})
			expectError(t, err, "no build of 1.1 would be left")
			equal(t, "withdrawn", len(done.Withdrawn), 0)
			equal(t, "stable", w.channels()["stable"], "1.0.0 "+c.slow+" 1.2.0")
			w.verifies()

			w.pointLatestAt(first)
			w.rebuild(c.slow, "Fixed.")
			equal(t, "stable, later", w.channels()["stable"], "1.0.0 "+c.slow+" "+c.slow+"-1 1.2.0")
		})
	}
}

func TestMirrorThatLosesARaceToAWithdrawalIsRefused(t *testing.T) {
	w := newWorld(t)
	w.release("")
	far := w.beyond()
	far.mirror(w.place(), far.place(), mirror.Request{})
	w.withdraw("1.1.0")

	far.at(beforePermanentTag, func() { far.rival("").withdraw("1.1.1") })
	_, err := far.tryMirror(t.Context(), w.place(), far.place(), mirror.Request{})
	expectError(t, err, "1.1")
	equal(t, "stable", far.channels()["stable"], "1.0.0 1.1.0 1.2.0")
	far.verifies()
}

// Each change is sound alone. Together they would leave clusters on 1.0.0 with no upgrade.
func TestMirrorSeesAWithdrawalThatComesWhileItCopies(t *testing.T) {
	w := newWorld(t)
	w.release("<=1.1.0")
	far := w.beyond()
	far.mirror(w.place(), far.place(), mirror.Request{})
	w.release("1.2.0")
	w.withdraw("1.0.0")

	far.at(manifestWrites, func() { far.rival("").withdraw("1.1.0") })
	_, err := far.tryMirror(t.Context(), w.place(), far.place(), mirror.Request{})
	expectError(t, err, "clusters on 1.0.0", "--strand")
	equal(t, "stable", far.channels()["stable"], "1.0.0")
	far.verifies()
}

func TestWithdrawalOutlastsAMovedLatest(t *testing.T) {
	for name, c := range map[string]struct {
		next func(*world)
		want string
	}{
		"an idle release": {func(w *world) { w.release("<=1.1.1") }, "1.0.0 1.1.1"},
		"a new version":   {func(w *world) { w.release("") }, "1.0.0 1.1.1 1.2.0"},
		"a rebuild":       {func(w *world) { w.rebuild("1.1.1", "A CVE.") }, "1.0.0 1.1.1 1.1.1-1"},
		"the same again":  {func(w *world) { w.withdraw("1.1.0") }, "1.0.0 1.1.1"},
		"an undo":         {func(w *world) { w.undo("1.1.0") }, "1.0.0 1.1.0 1.1.1"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			earliest := w.release("1.0.0").Catalog.Permanent
			w.release("<=1.1.1")
			w.withdraw("1.1.0")
			w.pointLatestAt(earliest)
			equal(t, "faults", w.faults(w.place(), nil), "forked "+latest)

			c.next(w)
			equal(t, "stable", w.channels()["stable"], c.want)
			w.verifies()
		})
	}
}

func TestUndoOutlastsAMovedLatest(t *testing.T) {
	w := newWorld(t)
	w.release("<=1.1.1")
	without := w.withdraw("1.1.0").Catalog.Permanent
	w.undo("1.1.0")
	w.pointLatestAt(without)

	w.release("<=1.1.1")
	equal(t, "stable", w.channels()["stable"], "1.0.0 1.1.0 1.1.1")
}

func TestKilledRebuildOfAWithdrawnVersionStaysOut(t *testing.T) {
	for name, moment := range map[string]string{"the catalog": beforeCatalog, "latest": beforeLatest} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.release("<=1.1.1")
			w.killRebuild(moment, "1.1.0", "A CVE.")
			w.withdraw("1.1.0")
			w.release("")
			equal(t, "stable", w.channels()["stable"], "1.0.0 1.1.1 1.2.0")
		})
	}
}

func TestUnsignedCatalogInTheLogIsNotTakenIn(t *testing.T) {
	w := newSigningWorld(t)
	w.release("1.0.0")
	other := w.rival("")
	other.options.SignKey, other.options.Registry = nil, w.registry.Host+"/other"
	tag := path.Base(other.release("<=1.1.0").Catalog.Permanent)
	fixture.Must(t, crane.Copy(w.registry.Backdoor+"/other/"+tag, w.ref(tag)))

	w.writesNothing(func() { w.refuse("1.0.0", tag+" is not signed with this key", "delete that tag") })
}

func TestUnsignedRivalIsNotServed(t *testing.T) {
	w := newSigningWorld(t)
	w.release("1.0.0")
	var theirs string
	w.at(beforeLatest, func() {
		theirs = w.rival("").release("1.1.1").Catalog.Digest
		fixture.Must(t, crane.Delete(imageref.DigestTag(w.ref(latest)+"@"+theirs, ".sig")))
	})

	w.refuse("1.1.0", "is not signed with this key")
	if w.tags()[latest] == theirs {
		t.Error("latest is the unsigned catalog")
	}
}

func TestIdleRunReadsNoEarlierCatalog(t *testing.T) {
	w := newWorld(t)
	idle := func() int {
		w.registry.Requests()
		w.release("<=1.1.1")
		requests := w.registry.Requests()
		equal(t, "writes", fixture.Matching(requests, anyWrite), []string{})
		return len(requests)
	}
	w.release("<=1.1.1")
	atFirst := idle()

	for range 3 {
		w.withdraw("1.1.0")
		w.undo("1.1.0")
	}
	w.release("1.2.0")
	equal(t, "requests after seven more catalogs", idle(), atFirst)
}
