package release_test

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/test/fixture"
)

// These tests are about the runtime. Those about an older generation need a real older release, and are in test/compat.

func (w *world) patchRuntime() {
	fixture.Base{Architectures: both, Files: map[string][]byte{"base": []byte("patched")}}.Push(w.t, w.base("runtime"))
}

// edgesTo lists the builds from which the published catalog leads to one.
func (w *world) edgesTo(build string) string {
	var starts []string
	for _, edge := range catalog.Graph(w.catalogAt(latest))[0].Edges() {
		if edge.To.String() == build {
			starts = append(starts, edge.From.String())
		}
	}
	return strings.Join(starts, " ")
}

func rebuiltIn(s *release.Summary) string {
	var lines []string
	for _, r := range s.Rebuilt {
		lines = append(lines, fmt.Sprintf("%s for %s after %s", r.Version, r.Replaces, r.After))
	}
	return strings.Join(lines, ", ")
}

func TestARebuildTakesLaterVersionsWithAnOlderRuntimeAlong(t *testing.T) {
	w := newWorld(t)
	w.release("")
	equal(t, "with the same runtime", publishedIn(w.rebuild("1.0.0", "A label.")), "1.0.0-1")

	w.patchRuntime()
	w.rebuild("1.2.0", "A CVE.")
	before := w.tags()

	w.elsewhere().options.DryRun = true
	w.writesNothing(func() {
		equal(t, "planned", rebuiltIn(w.rebuild("1.1.0", "A CVE.")), "1.1.1-1 for 1.1.1 after 1.1.0-1")
	})
	w.options.DryRun = false
	equal(t, "published", publishedIn(w.rebuild("1.1.0", "A CVE.")), "1.1.0-1 1.1.1-1")

	equal(t, "edges to the old 1.1.1", w.edgesTo("1.1.1"), "")
	equal(t, "edges to the old 1.2.0", w.edgesTo("1.2.0"), "")
	equal(t, "from a bypassed build", w.walk("stable-v1.1", "1.1.1"), "1.1.1-1")
	equal(t, "from the oldest", w.walk("stable", "1.0.0"), "1.1.1-1 1.2.0-1")
	w.writesNothing(func() { w.rebuild(">=1.1", "A CVE.") })
	w.writesNothing(func() { w.release("") })
	w.keeps(before)

	expectIn(t, w.withdraw("1.2.0-1").Warnings, "Clusters now upgrade to 1.2.0, whose runtime is older")
	w.undo("1.2.0-1")
	equal(t, "edges to the old 1.2.0, in the end", w.edgesTo("1.2.0"), "")
}

func TestPuttingBackABuildWithAnOlderRuntimeWarns(t *testing.T) {
	w := newWorld(t)
	w.release("<=1.1.1")
	w.withdraw("1.1.1")
	w.patchRuntime()
	equal(t, "published", publishedIn(w.rebuild("1.0.0", "A CVE.")), "1.0.0-1 1.1.0-1")

	done, err := w.tryWithdraw("1.1.1", catalog.WithdrawRequest{Undo: true})
	fixture.Must(t, err)
	expectIn(t, done.Warnings, "Clusters now upgrade to 1.1.1, whose runtime is older")
}

func TestARebuildWaitsForALaterVersionThatCannotBeRebuilt(t *testing.T) {
	w := newWorld(t)
	w.release("<=1.1.0")
	w.patchRuntime()

	w.elsewhere().options.Repo = fixture.Repository(t, fixture.Sample(t, "1.0.0"))
	before := w.tags()
	fails(t, w.tryRebuild(t.Context(), "1.0.0", "A CVE."), "vendor 1.1.0-1", "validate 1.0.0-1 clusters would upgrade from it to 1.1.0")
	equal(t, "tags", w.tags(), before)
}

func TestAKilledRebuildOfSeveralVersionsIsFinished(t *testing.T) {
	w := newWorld(t)
	w.release("<=1.1.0")
	w.patchRuntime()

	w.killEach(2, func(ctx context.Context) error { return errorOf(w.tryRebuild(ctx, "1.0.0", "A CVE.")) })
	equal(t, "deprecations", w.deprecations(), ".v1.0.0 Superseded by 1.0.0-1: A CVE.\n.v1.1.0 Superseded by 1.1.0-1: A CVE.")
	equal(t, "edges to the old 1.1.0", w.edgesTo("1.1.0"), "")
}

func TestTheProjectsCatalogLeavesOutAKeptBundleWithAnOlderOperator(t *testing.T) {
	w := newWorld(t)
	succeeds(t, w.project().Vendor(t.Context(), release.ChartOptions{}))
	succeeds(t, w.project().Generate(t.Context(), false))

	csv := filepath.Join(w.dir, "bundles/sample-operator/1.2.0/manifests/sample-operator.clusterserviceversion.yaml")
	stated := regexp.MustCompile(`(?m)^.*` + operator.GenerationKey + `.*\n`)
	fixture.WriteFile(t, csv, stated.ReplaceAllString(fixture.ReadFile(t, csv), ""))
	fixture.WriteFile(t, filepath.Join(w.dir, "charts/sample/sample-1.2.0.tgz"), "damaged")

	s := fails(t, w.project().Generate(t.Context(), false), "generate 1.2.0")
	expectIn(t, s.Notes, "1.2.0 keeps its bundle from before, whose operator is older")
	equal(t, "it is in the catalog", strings.Contains(fixture.ReadFile(t, filepath.Join(w.dir, "catalog/sample-operator/catalog.yaml")), "v1.2.0"), false)
}
