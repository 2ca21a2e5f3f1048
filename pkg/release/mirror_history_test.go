package release_test

import (
	"testing"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/mirror"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/test/fixture"
)

// eachWay runs a test on a plain mirror and on a promotion.
func eachWay(t *testing.T, test func(t *testing.T, request mirror.Request)) {
	t.Parallel()
	t.Run("plain", func(t *testing.T) { test(t, mirror.Request{}) })
	t.Run("rewrite", func(t *testing.T) { test(t, mirror.Request{Rewrite: true}) })
}

// refuseMirror wants a mirror into the world refused, and nothing written.
func (w *world) refuseMirror(from registry.Place, request mirror.Request, texts ...string) {
	w.t.Helper()
	w.writesNothing(func() {
		_, err := w.tryMirror(w.t.Context(), from, w.place(), request)
		expectError(w.t, err, texts...)
	})
}

func TestMirrorRefusesAFolderFromBeforeAWithdrawal(t *testing.T) {
	eachWay(t, func(t *testing.T, request mirror.Request) {
		w := newWorld(t)
		w.release("")
		w.rebuild("1.2.0", "A fix.")
		far, stale := w.beyond(), folder(t)
		w.mirror(w.place(), stale, mirror.Request{})
		w.withdraw("1.1.0")
		far.mirror(w.place(), far.place(), request)
		far.refuseMirror(stale, request, "is older than", "1.1.0")

		far.withdraw("1.2.0")
		far.refuseMirror(stale, request, "is older than", "1.1.0")
		equal(t, "stable", far.channels()["stable"], "1.0.0 1.1.1 1.2.0-1")
	})
}

func TestMirrorFollowsItsSourceAfterAWithdrawalAndAnUndo(t *testing.T) {
	eachWay(t, func(t *testing.T, request mirror.Request) {
		w := newWorld(t)
		w.release("<=1.1.1")
		far := w.beyond()
		far.mirror(w.place(), far.place(), request)
		far.withdraw("1.1.0")
		far.undo("1.1.0")
		far.mirror(w.place(), far.place(), request)

		w.release("")
		far.mirror(w.place(), far.place(), request)
		equal(t, "stable", far.channels()["stable"], "1.0.0 1.1.0 1.1.1 1.2.0")
		far.writesNothing(func() { far.mirror(w.place(), far.place(), request) })
		far.verifies()
	})
}

func TestMirrorKeepsAWithdrawalThatOnlyTheSourceHasUndone(t *testing.T) {
	eachWay(t, func(t *testing.T, request mirror.Request) {
		w := newWorld(t)
		w.release("<=1.1.1")
		far := w.beyond()
		far.mirror(w.place(), far.place(), request)
		far.withdraw("1.1.0")
		w.withdraw("1.1.0")
		far.mirror(w.place(), far.place(), request)
		w.undo("1.1.0")
		far.mirror(w.place(), far.place(), request)
		equal(t, "stable", far.channels()["stable"], "1.0.0 1.1.1")

		far.undo("1.1.0")
		far.verifies()
	})
}

func TestMirrorKeepsARebuildOfItsOwn(t *testing.T) {
	eachWay(t, func(t *testing.T, request mirror.Request) {
		w := newSigningWorld(t)
		w.release("<=1.1.1")
		far := w.beyond()
		fixture.Base{Architectures: both}.Push(t, far.base("runtime"))
		request.SignKey = w.options.SignKey
		far.mirror(w.place(), far.place(), request)
		far.rebuild("1.1.1", "Urgent.")

		w.release("")
		far.mirror(w.place(), far.place(), request)
		equal(t, "stable", far.channels()["stable"], "1.0.0 1.1.0 1.1.1 1.1.1-1 1.2.0")
		expectIn(t, far.deprecations(), "Urgent.")
		far.writesNothing(func() { far.mirror(w.place(), far.place(), request) })
		far.verifies()

		// The source now makes another build of that name.
		w.rebuild("1.1.1", "Another fix.")
		far.refuseMirror(w.place(), request, "two builds", "1.1.1-1")
		w.rebuild("1.1.1", "Both fixes.")
		w.withdraw("1.1.1-1")
		far.mirror(w.place(), far.place(), request)
		expectIn(t, far.channels()["stable"], "1.1.1 1.1.1-2 1.2.0")
		far.verifies()
	})
}

func TestMirrorStrandsNoClusterUnlessTold(t *testing.T) {
	eachWay(t, func(t *testing.T, request mirror.Request) {
		w := newWorld(t)
		w.release("1.0.0")
		far := w.beyond()
		far.mirror(w.place(), far.place(), request)
		w.release("")
		_, err := w.tryWithdraw("<1.2", catalog.WithdrawRequest{Strand: true})
		fixture.Must(t, err)

		far.refuseMirror(w.place(), request, "clusters on 1.0.0", "--strand")
		request.Strand = true
		expectIn(t, far.mirror(w.place(), far.place(), request).Warnings, "Clusters on 1.0.0")
		equal(t, "stable", far.channels()["stable"], "1.2.0")

		// They are stranded already, and a new mirror has no clusters.
		request.Strand = false
		far.mirror(w.place(), far.place(), request)
		fresh := w.beyond()
		fresh.mirror(w.place(), fresh.place(), request)
	})
}

func TestATrimmedMirrorKeepsThePathFromAWithdrawnBuild(t *testing.T) {
	w := newWorld(t)
	w.release("")
	far := w.beyond()
	far.mirror(w.place(), far.place(), mirror.Request{Versions: rangeOf(t, "1.0.0")})
	w.withdraw("1.0.0")

	far.mirror(w.place(), far.place(), mirror.Request{Versions: rangeOf(t, "1.2.0")})
	equal(t, "from the build that was there", far.walk("stable", "1.0.0"), "1.1.1 1.2.0")
}

func TestMirrorKeepsAWithdrawalThatIsMadeWhileItRuns(t *testing.T) {
	eachWay(t, func(t *testing.T, request mirror.Request) {
		w := newWorld(t)
		w.release("<=1.1.1")
		far := w.beyond()
		far.mirror(w.place(), far.place(), request)
		w.release("")

		far.at("^PUT .*/manifests/latest$", func() { far.rival("").withdraw("1.1.0") })
		far.mirror(w.place(), far.place(), request)
		equal(t, "stable", far.channels()["stable"], "1.0.0 1.1.1 1.2.0")
		far.verifies()
	})
}

func TestMirrorSignsNoChangeThatSomebodyElseHasMadeThere(t *testing.T) {
	w := newWorld(t)
	w.release("<=1.1.1")
	far := w.beyond()
	far.mirror(w.place(), far.place(), mirror.Request{})
	far.withdraw("1.1.0")

	w.options.SignKey = keyOf(t, "publisher")
	w.sign(w.tags()[latest])
	far.refuseMirror(w.place(), mirror.Request{SignKey: w.options.SignKey}, "is not signed with this key")
}
