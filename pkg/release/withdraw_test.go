package release_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func (w *world) catalogText() string {
	return fixture.Files(w.t, fixture.Pull(w.t, w.ref(latest), "amd64"))["configs/sample-operator/catalog.yaml"]
}

func TestWithdrawAndUndo(t *testing.T) {
	w := newSigningWorld(t)
	const settings = otherSummary + "\ncatalog: {deprecations: [{channel: stable-v1.0, message: Old.}, {version: 1.1.0, message: Slow.}]}"
	w.extra = settings
	w.release("")
	before, whole := w.tags(), w.catalogText()

	// Whoever withdraws need not have the config at hand.
	w.elsewhere().extra = ""
	w.options.DryRun = true
	w.writesNothing(func() { w.withdraw("1.1.0") })
	w.options.DryRun = false
	equal(t, "next", w.withdraw("1.1.0").Withdrawn[0].Next.String(), "1.2.0")
	equal(t, "stable", w.channels()["stable"], "1.0.0 1.1.1 1.2.0")
	equal(t, "in its minor", w.walk("stable-v1.1", "1.1.0"), "1.1.1")
	equal(t, "deprecations", w.deprecations(), "stable-v1.0 Old.")
	w.verifies()

	w.extra = settings
	w.writesNothing(func() {
		expectIn(t, w.withdraw("1.1.0").Notes, "Withdrawn already")
		w.release("")
	})
	_, err := w.project().KustomizeSchema(t.Context(), w.options.Registry, &version.Version{Major: 1, Minor: 1})
	expectError(t, err, "has withdrawn 1.1.0: Faulty.")

	w.elsewhere().extra = ""
	w.undo("1.1.0")
	equal(t, "the catalog", w.catalogText(), whole)
	w.keeps(before)
	w.verifies()
}

func TestWithdrawingTheHead(t *testing.T) {
	w := newWorld(t)
	w.release("<=1.1.0")
	done := w.withdraw("1.1.0")
	expectIn(t, done.Warnings, "clusters on 1.1.0 stay there", "rebuild --versions 1.1.0", "No build is left in stable-v1.1")

	// Without "latest", the newest catalog is the one with fewer builds.
	fixture.Must(t, crane.Delete(w.ref(latest)))
	s := w.elsewhere().release("1.0.0 || 1.1.0 || 1.2.0")
	equal(t, "stable", w.channels()["stable"], "1.0.0")
	expectIn(t, s.Notes, "1.1.0 is withdrawn")
	equal(t, "waiting", len(s.Waiting), 1)

	expectIn(t, w.rebuild("*", "A CVE.").Notes, "Withdrawn, and so not rebuilt: 1.1.0")
	w.options.Strict, w.options.Select = true, []string{"catalog"}
	equal(t, "published", publishedIn(w.rebuild("1.1.0", "Fixed.")), "1.1.0-1")
	equal(t, "in its minor", w.walk("stable-v1.1", "1.1.0"), "1.1.0-1")
	w.options.Strict = false
	w.release("1.2.0")
	equal(t, "stable", w.channels()["stable"], "1.0.0 1.0.0-1 1.1.0-1 1.2.0")
}

func TestWithdrawSaysWhatToDo(t *testing.T) {
	w := newWorld(t)
	s := w.release("")
	w.writesNothing(func() {
		for what, texts := range map[string][]string{
			"1.1":   {"would skip that minor", "rebuild --versions 1.1.1", "catalog.acceptGaps"},
			"<1.2":  {"clusters on 1.0.0 have no upgrade", s.Catalog.Permanent, "--strand"},
			"*":     {"leave the catalog empty"},
			"1.3.0": {"1.3.0 was never published here"},
			">=2":   {"no version in"},
		} {
			_, err := w.tryWithdraw(what, catalog.WithdrawRequest{})
			expectError(t, err, texts...)
		}
	})

	w.extra = "catalog: {acceptGaps: [1.1]}"
	w.withdraw("1.1")
	equal(t, "over the gap", w.walk("stable", "1.0.0"), "1.2.0")
	w.undo("1.1")

	// The way forward of a build that was withdrawn earlier counts too.
	w.extra = ""
	w.withdraw("1.0.0")
	_, err := w.tryWithdraw("1.1", catalog.WithdrawRequest{})
	expectError(t, err, "clusters on 1.0.0 have no upgrade")
	done, err := w.tryWithdraw("1.1", catalog.WithdrawRequest{Strand: true})
	fixture.Must(t, err)
	expectIn(t, done.Warnings, "Clusters on 1.0.0 have no upgrade")
	_, err = w.tryWithdraw("1.0.0", catalog.WithdrawRequest{Undo: true})
	expectError(t, err, "cannot come back while 1.1 is missing")
}

func TestWithdrawKeepsARivalsRelease(t *testing.T) {
	w := newWorld(t)
	w.release("<=1.1.1")
	w.at(manifestWrites, func() { w.rival("").release("1.2.0") })
	w.withdraw("1.1.0")
	equal(t, "stable", w.channels()["stable"], "1.0.0 1.1.1 1.2.0")
}

func TestAKilledWithdrawalIsFinishedByTheNext(t *testing.T) {
	w := newSigningWorld(t)
	w.release("<=1.1.0")
	request := catalog.WithdrawRequest{Versions: rangeOf(t, "1.0"), Reason: "Old."}
	w.killEach(1, func(ctx context.Context) error {
		// All is there and signed, though "latest" may be behind the log.
		equal(t, "faults", strings.TrimPrefix(w.faults(w.place(), w.options.SignKey.PublicKey), "forked "+latest), "")
		_, err := w.project().Withdraw(ctx, request, w.options.RuleOptions, w.options.Target)
		return err
	})
	equal(t, "stable", w.channels()["stable"], "1.1.0")
	w.verifies()
}

func TestNoSequenceOfWithdrawalsStrandsACluster(t *testing.T) {
	w := newWorld(t)
	w.extra = "catalog: {rebuilds: [1.1.1-1, 1.2.0-1]}"
	w.release("")
	builds := strings.Fields(w.channels()["stable"])

	random, accepted := rand.New(rand.NewPCG(1, 2)), 0
	for range 25 {
		build := builds[random.IntN(len(builds))]
		undo := !slices.Contains(strings.Fields(w.channels()["stable"]), build)
		if _, err := w.tryWithdraw(build, catalog.WithdrawRequest{Undo: undo}); err != nil {
			continue
		}
		accepted++

		live := strings.Fields(w.channels()["stable"])
		head := live[len(live)-1]
		for _, from := range builds[:slices.Index(builds, head)] {
			if steps := w.walk("stable", from); !strings.HasSuffix(steps, head) {
				t.Fatalf("with %q in the catalog, a cluster on %s goes by %q", live, from, steps)
			}
		}
	}
	equal(t, "most were accepted", accepted > 12, true)
	w.writesNothing(func() { w.release("") })
}
