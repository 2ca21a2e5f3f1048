package release_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"
	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/test/fixture"
)

const otherSummary = "csv: {summary: Something else.}"

func TestReleasePublishesLeavesFirstAndLatestLast(t *testing.T) {
	w := newWorld(t)
	s := w.release("")
	equal(t, "published", publishedIn(s), "1.0.0 1.1.0 1.1.1 1.2.0")
	equal(t, "too old", fmt.Sprint(s.NotBundled), "[0.9.0]")
	equal(t, "channels", w.channels(), map[string]string{
		"stable": "1.0.0 1.1.0 1.1.1 1.2.0", "stable-v1.0": "1.0.0", "stable-v1.1": "1.1.0 1.1.1", "stable-v1.2": "1.2.0",
	})
	writes := strings.Join(fixture.Matching(w.registry.Requests(), manifestWrites), "\n")
	for _, p := range s.Published {
		operator, bundle := strings.Index(writes, "/sample/manifests/"+p.Version.Tag()), strings.Index(writes, "/sample-operator/manifests/"+p.Version.Tag())
		if operator < 0 || bundle < operator || bundle > strings.Index(writes, "-catalog/") {
			t.Errorf("%s is out of order in:\n%s", p.Version, writes)
		}
		csv := fixture.Files(t, fixture.Pull(t, p.BundleImage, "amd64"))["manifests/sample-operator.clusterserviceversion.yaml"]
		equal(t, "mentions of the operator's digest", strings.Count(csv, w.tags()["sample:"+p.Version.Tag()]), 3)
	}
	if !strings.HasSuffix(writes, "/manifests/latest") {
		t.Errorf("latest is not last in:\n%s", writes)
	}
	equal(t, "permanent tag", w.tags()[filepath.Base(s.Catalog.Permanent)], w.tags()[latest])
	w.resolves()
}

func TestNothingNewTakesTheSameFewRequests(t *testing.T) {
	w := newWorld(t)
	var counts []int
	for _, versions := range []string{"1.0.0", ""} {
		w.release(versions)
		w.registry.Requests()
		s := w.release(versions)
		requests := w.registry.Requests()
		counts = append(counts, len(requests))
		equal(t, "writes", fixture.Matching(requests, "^(PUT|POST|PATCH|DELETE)"), []string{})
		equal(t, "what happened", fmt.Sprint(s.Published, s.Announce, s.Changed, s.Drifted, s.Catalog.Updated), "[] [] [] [] false")
	}
	equal(t, "requests with four versions", counts[1], counts[0])
}

func TestNewVersionPullsItsPublishedNeighbourOnce(t *testing.T) {
	w := newWorld(t)
	w.release("1.0.0")
	bundle := w.tags()["sample-operator:v1.0.0"]

	w.registry.Requests()
	w.release("1.1.0")
	equal(t, "pulls of the bundle", len(fixture.Matching(w.registry.Requests(), "^GET .*/manifests/"+bundle)), 1)
}

func TestAnotherFolderGivesTheSameDigests(t *testing.T) {
	w := newWorld(t)
	w.release("")
	first := w.tags()
	for tag := range first {
		fixture.Must(t, crane.Delete(w.ref(tag)))
	}
	equal(t, "tags after deleting", len(w.tags()), 0)
	w.dir = filepath.Join(t.TempDir(), "un dossier accentué")
	w.release("")
	equal(t, "digests", w.tags(), first)
}

func TestWhatIsPublishedStays(t *testing.T) {
	for name, c := range map[string]struct{ tool, extra, versions, drifted string }{
		"narrower range": {"one", "", "1.1.0", "[]"},
		"newer tool":     {"two", "", "", "[]"},
		"changed config": {"one", otherSummary, ">=1.1.1", "[{1.1.1 1.1.1-1} {1.2.0 1.2.0-1}]"},
		"broken config":  {"one", "adapt: {edits: [{template: gone.yaml, find: x}]}", "", "[]"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.release("")
			tags, channels, bundles := w.tags(), w.channels(), w.catalogAt(latest).Bundles
			w.tool, w.extra = c.tool, c.extra
			s := w.elsewhere().release(c.versions)
			equal(t, "drifted", fmt.Sprint(s.Drifted), c.drifted)
			w.keeps(tags)
			equal(t, "channels", w.channels(), channels)
			equal(t, "entries", w.catalogAt(latest).Bundles, bundles)
		})
	}
}

// Another Go compiles another runtime, which to a release is a base with other bytes.
func TestAnotherRuntimeChangesOnlyNewVersions(t *testing.T) {
	w := newWorld(t)
	w.release("1.0.0")
	before := w.tags()
	fixture.Base{Architectures: both, Files: map[string][]byte{"base": []byte("another Go")}}.Push(t, w.base("runtime"))
	equal(t, "published", publishedIn(w.elsewhere().release("<=1.1.0")), "1.1.0")
	w.keeps(before)
	equal(t, "runtime", fixture.Files(t, fixture.Pull(t, w.ref("sample:v1.1.0"), "amd64"))["base"], "another Go")
}

func TestRebuildShipsTheDifference(t *testing.T) {
	w := newWorld(t)
	w.release("")
	before := w.tags()
	w.extra = otherSummary + "\ncatalog: {rebuilds: [1.1.1-1, 1.2.0-1]}"
	s := w.release(">=1.1.1")
	equal(t, "published", publishedIn(s), "1.1.1-1 1.2.0-1")
	equal(t, "drifted", fmt.Sprint(s.Drifted), "[{1.0.0 1.0.0-1} {1.1.0 1.1.0-1}]")
	csv := fixture.ReadFile(t, filepath.Join(w.dir, "bundles/sample-operator/1.2.0-1/manifests/sample-operator.clusterserviceversion.yaml"))
	for _, line := range []string{"  name: sample-operator-v1.2.0-1\n", "  release: \"1\"\n", "  version: 1.2.0\n", "/sample:v1.2.0-1\n"} {
		if !strings.Contains(csv, line) {
			t.Errorf("the CSV lacks %q", line)
		}
	}
	// A rebuild that leaves the config stays published.
	w.extra = "catalog: {rebuilds: [1.2.0-2]}"
	w.release("")
	equal(t, "stable", w.channels()["stable"], "1.0.0 1.1.0 1.1.1 1.1.1-1 1.2.0 1.2.0-1 1.2.0-2")
	w.keeps(before)
	w.resolves()
}

func TestLatePatchAndPreRelease(t *testing.T) {
	w := newWorld(t)
	w.release("")
	before := w.tags()
	w.options.Repo = fixture.Repository(t, fixture.Sample(t, "1.0.0").As("1.0.1"), fixture.Sample(t, "1.2.0").As("1.3.0-rc"))
	equal(t, "published", publishedIn(w.elsewhere().release("")), "1.0.1")
	equal(t, "published", publishedIn(w.elsewhere().release("1.3.0-rc")), "1.3.0-rc")
	w.keeps(before)
	equal(t, "channels", w.channels(), map[string]string{
		"stable": "1.0.0 1.0.1 1.1.0 1.1.1 1.2.0", "stable-v1.0": "1.0.0 1.0.1", "stable-v1.1": "1.1.0 1.1.1", "stable-v1.2": "1.2.0",
		"candidate": "1.0.0 1.0.1 1.1.0 1.1.1 1.2.0 1.3.0-rc",
	})
}

func TestVersionsWaitForAMissingMinor(t *testing.T) {
	w := newWorld(t)
	s := w.release("1.0.0 || 1.2.0")
	equal(t, "waiting", fmt.Sprint(s.Waiting), "[{1.2.0 1.1}]")
	equal(t, "tag of the waiting version", w.tags()["sample:v1.2.0"], "")
	w.extra = "catalog: {acceptGaps: [1.1]}"
	equal(t, "published", publishedIn(w.release("1.2.0")), "1.2.0")
	w.extra = ""
	w.elsewhere().release("1.1.1")
	equal(t, "stable", w.channels()["stable"], "1.0.0 1.1.1 1.2.0")
}

func TestDeprecations(t *testing.T) {
	w := newWorld(t)
	w.release("")
	before := w.tags()
	w.extra = "catalog: {deprecations: [{version: 1.1.1, message: Broken.}]}"
	w.refuse("", "OLM v1", "1.1.0 is stranded, because 1.1.1 is deprecated")
	w.extra = "catalog: {deprecations: [{channel: stable-v1.7, message: Old.}]}"
	w.refuse("", "deprecates stable-v1.7, which the catalog does not have")
	equal(t, "tags", w.tags(), before)

	w.extra = "catalog: {deprecations: [{version: 1.1.0, message: Use 1.1.1.}, {channel: stable-v1.0, message: Old.}]}"
	w.release("")
	equal(t, "deprecations", fmt.Sprint(w.catalogAt(latest).Deprecations[0].Entries),
		"[{{olm.bundle sample-operator.v1.1.0} Use 1.1.1.} {{olm.channel stable-v1.0} Old.}]")
	equal(t, "stable", w.channels()["stable"], "1.0.0 1.1.0 1.1.1 1.2.0")

	// A run that lacks the config must not quietly tell clusters that all is well again.
	w.extra = ""
	if notes := fmt.Sprint(w.release("").Notes); !strings.Contains(notes, "sample-operator.v1.1.0 is no longer deprecated") {
		t.Errorf("notes: %s", notes)
	}
}

func TestBundleObjectsApplyToPublishedEntriesToo(t *testing.T) {
	w := newWorld(t)
	w.release("1.0.0")
	before := w.tags()
	w.extra = "catalog: {bundleObjects: true}"
	w.release("1.1.0")
	w.keeps(before)
	for _, b := range w.catalogAt(latest).Bundles {
		properties, err := property.Parse(b.Properties)
		fixture.Must(t, err)
		if len(properties.CSVMetadatas) > 0 || !strings.Contains(b.CsvJSON, `"name":"`+b.Name+`"`) {
			t.Errorf("%s has %d csv.metadata and the CSV %.40q", b.Name, len(properties.CSVMetadatas), b.CsvJSON)
		}
	}
}

func TestDryRunWritesNothing(t *testing.T) {
	w := newWorld(t)
	w.release("1.0.0")
	files, err := fileset.ReadDir(w.dir)
	fixture.Must(t, err)
	w.registry.Requests()
	w.options.DryRun = true
	s := w.release("")
	equal(t, "planned", publishedIn(s), "1.1.0 1.1.1 1.2.0")
	equal(t, "writes", fixture.Matching(w.registry.Requests(), "^(PUT|POST|PATCH|DELETE)"), []string{})
	after, err := fileset.ReadDir(w.dir)
	fixture.Must(t, err)
	equal(t, "changed files", files.Changes(after), nil)
}

func TestForeignCatalogIsNotReplaced(t *testing.T) {
	w := newWorld(t)
	fixture.Base{Architectures: both, Files: map[string][]byte{"configs/other/index.json": []byte("{}")}}.Push(t, w.ref(latest))
	before := w.tags()
	w.refuse("", "not a catalog of sample-operator alone")
	equal(t, "tags", w.tags(), before)
}

func TestDamagedBundleOfAPublishedVersionIsRewritten(t *testing.T) {
	w := newWorld(t)
	w.release("1.0.0")
	file := filepath.Join(w.dir, "bundles/sample-operator/1.0.0/metadata/annotations.yaml")
	want := fixture.ReadFile(t, file)
	fixture.Must(t, os.Remove(file))
	w.release("1.0.0")
	equal(t, "annotations", fixture.ReadFile(t, file), want)
}
