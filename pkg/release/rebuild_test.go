package release_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/pkg/sign"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func TestRebuildOfARange(t *testing.T) {
	w := newSigningWorld(t)
	w.options.Platforms = []oci.Platform{"linux/amd64", "linux/arm64"}
	w.release("<=1.1.1")
	before := w.tags()

	w.elsewhere().options.Platforms = nil
	w.options.DryRun = true
	w.writesNothing(func() { equal(t, "planned", publishedIn(w.rebuild(">=1.1", "A CVE.")), "1.1.0-1 1.1.1-1") })
	w.options.DryRun = false
	equal(t, "published", publishedIn(w.rebuild(">=1.1", "A CVE.")), "1.1.0-1 1.1.1-1")
	fixture.Pull(t, w.ref("sample:v1.1.1-1"), "arm64")
	files, err := os.ReadDir(w.dir)
	fixture.Must(t, err)
	equal(t, "files in the project", len(files), 0)

	equal(t, "deprecations", w.deprecations(), ".v1.1.0 Superseded by 1.1.0-1: A CVE.\n.v1.1.1 Superseded by 1.1.1-1: A CVE.")
	equal(t, "from the old build", w.walk("stable", "1.1.1"), "1.1.1-1")
	equal(t, "from the minor before", w.walk("stable", "1.0.0"), "1.1.1-1")

	w.writesNothing(func() { expectIn(t, w.rebuild(">=1.1", "A CVE.").Notes, "for this reason already: 1.1.0-1, 1.1.1-1") })
	w.writesNothing(func() { equal(t, "drifted", len(w.elsewhere().release("<=1.1.1").Drifted), 0) })

	equal(t, "published", publishedIn(w.rebuild("1.1.1", "Another.")), "1.1.1-2")
	w.release("")
	expectIn(t, w.deprecations(), ".v1.1.1 Superseded by 1.1.1-1: A CVE.\n-v1.1.1-1 Superseded by 1.1.1-2: Another.")
	fails(t, w.tryRebuild(t.Context(), ">=2", "None."), `no version in ">=2"`)
	w.keeps(before)
	w.verifies()
}

func TestAKilledRebuildPublishesOneBuild(t *testing.T) {
	w := newWorld(t)
	w.release("1.0.0")
	w.killEach(1, func(ctx context.Context) error { return errorOf(w.tryRebuild(ctx, "1.0.0", "A CVE.")) })
	equal(t, "stable", w.channels()["stable"], "1.0.0 1.0.0-1")
	equal(t, "deprecations", w.deprecations(), ".v1.0.0 Superseded by 1.0.0-1: A CVE.")
}

func TestARebuildInTheConfigDeprecatesTheBuildBefore(t *testing.T) {
	w := newWorld(t)
	w.extra = "catalog: {rebuilds: [1.0.0-1, 1.1.0-1], deprecations: [{version: 1.1.0, message: Mine.}]}"
	w.release("<=1.1.0")
	equal(t, "deprecations", w.deprecations(), ".v1.1.0 Mine.\n.v1.0.0 Superseded by 1.0.0-1.")
}

// status gives a line for each build.
func (w *world) status(key *sign.PublicKey) []string {
	w.t.Helper()
	status, err := w.project().Status(w.t.Context(), release.StatusRequest{Registry: w.options.Registry, Repo: w.options.Repo, Key: key})
	fixture.Must(w.t, err)

	var lines []string
	for _, b := range status.Builds {
		equal(w.t, "the operator's digest", strings.HasSuffix(b.OperatorImage, "@"+w.tags()["sample:"+b.Version.Tag()]), true)
		equal(w.t, "the runtime", b.Runtime.Name, w.base("runtime"))
		lines = append(lines, strings.TrimSpace(fmt.Sprintln(b.Version, b.Signed, b.Differs, b.Deprecated+b.Withdrawn)))
	}
	return lines
}

func TestStatus(t *testing.T) {
	w := newSigningWorld(t)
	w.release("<=1.1.1")
	w.withdraw("1.1.0")
	fixture.Base{Architectures: both, Files: map[string][]byte{"base": []byte("patched")}}.Push(t, w.base("runtime"))
	w.rebuild("1.1.1", "A CVE.")

	w.writesNothing(func() {
		equal(t, "status", w.elsewhere().status(w.options.SignKey.PublicKey),
			[]string{"1.0.0 yes [base image]", "1.1.0 yes [] Faulty.", "1.1.1 yes [] Superseded by 1.1.1-1: A CVE.", "1.1.1-1 yes []"})
	})
	equal(t, "by another key", w.status(keyOf(t, "other").PublicKey)[3], "1.1.1-1 no []")
	w.extra = otherSummary
	equal(t, "with another config", w.status(nil)[3], "1.1.1-1 unverified [CSV]")
	w.options.Repo = t.TempDir()
	equal(t, "without the charts", w.status(nil)[0], "1.0.0 unverified [unknown base image]")
}
