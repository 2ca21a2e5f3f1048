package release_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"

	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/test/fixture"
)

var seeds = flag.Uint64("seeds", 3, "how many seeds each test of random sequences takes")

// history plays random steps against one registry, and remembers what must stay true.
type history struct {
	*world
	random *rand.Rand
	// immutable says that the registry refuses to move a tag.
	immutable bool
	// seen holds each tag as it was first seen, until a step deletes it.
	seen map[string]string
	// deleted holds the digests whose tag a step has deleted.
	deleted map[string]bool
}

func TestRandomSequencesKeepWhatIsPublishedTrue(t *testing.T) {
	const steps = 10
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			h := newHistory(t, seed)
			moves := []func(){h.plainRelease, h.kill, h.kill, h.race, h.race, h.shareFolder, h.changeConfig, h.deleteTag}
			for range steps {
				pick(h.random, moves)()
				h.checkNoTagMoved()
				h.checkCatalog(func(digest string) bool { return h.deleted[digest] })
			}
			h.plainRelease()
			h.checkNoTagMoved()
		})
	}
}

func newHistory(t *testing.T, seed uint64) *history {
	h := &history{
		world:     newWorld(t),
		random:    rand.New(rand.NewPCG(seed, 10)),
		immutable: seed%3 == 0,
		seen:      map[string]string{},
		deleted:   map[string]bool{},
	}
	h.registry.Play(h.registry.CollectUntagged)
	if h.immutable {
		h.registry.Play(h.registry.CollectUntagged, h.registry.Immutable("latest"))
	}
	return h
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func (h *history) anyConfig() string {
	return pick(h.random, []string{"", otherSummary, otherDefaults, otherGroup, "catalog: {rebuilds: [1.1.0-1]}"})
}

// nextVersions leans to the oldest version that has no bundle yet, so that most steps have something to push.
func (h *history) nextVersions() string {
	for _, v := range []string{"1.0.0", "1.1.0", "1.1.1", "1.2.0"} {
		if h.seen["sample-operator:v"+v] == "" && h.random.IntN(5) > 0 {
			return v
		}
	}
	return "<=1.1.0"
}

func (h *history) anyMoment() string {
	repository := pick(h.random, []string{"sample", "sample-operator", "sample-operator-catalog"})
	requests := []string{"POST %s/blobs/", "(PATCH|PUT) %s/blobs/", "PUT %s/manifests/", "HEAD %s/manifests/v", "PUT %s/manifests/v"}
	return "^" + fmt.Sprintf(pick(h.random, requests), "/v2/org/"+repository)
}

func (h *history) plainRelease() {
	versions := h.nextVersions()
	h.t.Logf("release %s", versions)
	h.checkOutcome(h.try(h.t.Context(), versions))
}

func (h *history) kill() {
	versions, moment := h.nextVersions(), h.anyMoment()
	h.t.Logf("release %s, killed at %s", versions, moment)

	ctx, cancel := context.WithCancel(h.t.Context())
	defer cancel()
	h.at(moment, cancel)
	h.try(ctx, versions)
	h.intercept = nil
}

func (h *history) race() {
	versions, moment, rival := h.nextVersions(), h.anyMoment(), h.rival(h.anyConfig())
	h.t.Logf("release %s, and at %s a rival with %q", versions, moment, rival.extra)

	h.at(moment, func() {
		rival.try(h.t.Context(), versions)
		h.checkNoTagMoved()
	})
	s := h.try(h.t.Context(), versions)
	h.intercept = nil
	h.checkOutcome(s)
}

func (h *history) shareFolder() {
	h.t.Log("two runs at once in a new folder")
	h.elsewhere()
	second := h.rival(h.extra)
	second.dir = h.dir

	var runs sync.WaitGroup
	runs.Go(func() { h.try(h.t.Context(), "1.0.0") })
	runs.Go(func() { second.try(h.t.Context(), "1.1.0") })
	runs.Wait()

	s := h.project().Generate(h.t.Context(), true)
	equal(h.t, "complaints about the folder", complaints(s), "")
	equal(h.t, "charts in the lock file", s.Charts, 2)
}

func (h *history) changeConfig() {
	h.extra = h.anyConfig()
	h.t.Logf("config %q", h.extra)
}

func (h *history) deleteTag() {
	tags := h.tags()
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(tags)), func(tag string) bool {
		return strings.HasPrefix(tag, "sample-operator-catalog:v")
	})
	if len(names) == 0 {
		return
	}

	tag := pick(h.random, names)
	h.t.Logf("delete %s", tag)
	fixture.Must(h.t, crane.Delete(h.ref(tag)))
	h.deleted[tags[tag]] = true
	delete(h.seen, tag)
}

func (h *history) checkNoTagMoved() {
	h.keeps(h.seen)
	maps.Copy(h.seen, h.tags())
}

// checkOutcome wants a run that came to its end to name every image that the catalog lacks.
func (h *history) checkOutcome(s *release.Summary) {
	said := complaints(s) + fmt.Sprint(s.Notes)
	h.t.Logf("published %q: %s", publishedIn(s), said)
	h.checkCatalog(func(digest string) bool { return strings.Contains(said, digest) })
}

var apiGroup = regexp.MustCompile(`(charts|other)\.example\.com`)

// checkCatalog wants every image to resolve unless it is excused, and all of them to serve one API.
func (h *history) checkCatalog(excused func(digest string) bool) {
	if h.tags()[latest] == "" {
		return
	}

	groups := map[string][]string{}
	for _, entry := range h.catalogAt(latest).Bundles {
		for _, related := range entry.RelatedImages {
			if !strings.HasPrefix(related.Image, h.registry.Host) {
				continue
			}
			_, digest, _ := strings.Cut(related.Image, "@")
			img, err := crane.Pull(related.Image)
			if err != nil {
				if !excused(digest) {
					h.t.Errorf("%s names %s, and nobody said that it is missing", entry.Name, related.Image)
				}
				continue
			}
			files := fixture.Files(h.t, img)
			group := apiGroup.FindString(files["opt/operator/olm/operator.json"] + files["manifests/sample-operator.clusterserviceversion.yaml"])
			groups[group] = append(groups[group], entry.Name)
		}
	}
	if len(groups) > 1 {
		h.t.Errorf("the catalog's images serve several APIs: %v", groups)
	}
}
