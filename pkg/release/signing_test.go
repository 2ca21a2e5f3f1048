package release_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	cdx "github.com/CycloneDX/cyclonedx-go"
	"github.com/google/go-containerregistry/pkg/crane"

	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/sign"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func (w *world) claims(reference string) sign.Claims {
	w.t.Helper()
	claims, err := w.options.SignKey.Claims(w.t.Context(), w.project().Registry, reference)
	fixture.Must(w.t, err)
	return claims
}

func (w *world) sign(digests ...string) int {
	w.t.Helper()
	done, err := w.project().Sign(w.t.Context(), digests, w.options.Target)
	fixture.Must(w.t, err)
	return len(done.Signed)
}

func TestEveryImageAndPlatformIsSignedBeforeLatestMoves(t *testing.T) {
	w := newSigningWorld(t)
	w.registry.Play(w.registry.StrictManifests, w.registry.Immutable("latest"))
	w.options.DefaultPlatforms = []oci.Platform{"linux/amd64", "linux/arm64"}
	w.at("^PUT .*/manifests/latest$", func() {
		equal(t, "faults just before", w.rival("").faults(w.place(), w.options.SignKey.PublicKey), "missing sample-operator-catalog:latest")
	})
	s := w.release("1.0.0")
	w.verifies()
	equal(t, "faults by another key", w.faults(w.place(), keyOf(t, "other").PublicKey),
		"unsigned sample:v1.0.0, unsigned sample-operator:v1.0.0, unsigned catalog")

	arm, err := fixture.Pull(t, w.ref("sample:v1.0.0"), "arm64").Digest()
	fixture.Must(t, err)
	claims := w.claims(imageref.Pin(s.Published[0].OperatorImage, arm.String()))
	chart := sign.ChartIn(claims.Predicate(sign.Provenance))
	expectIn(t, fixture.ReadFile(t, w.dir+"/charts/sample/lock.yaml"), "url: "+chart.URL+"\n", "digest: sha256:"+chart.Digest+"\n")

	var bom cdx.BOM
	fixture.Must(t, json.Unmarshal(claims.Predicate(sign.SBOM), &bom))
	var names []string
	for _, component := range *bom.Components {
		names = append(names, component.Name)
	}
	equal(t, "components", names, []string{imageref.Repository(w.base("runtime")), "sample"})

	w.writesNothing(func() {
		w.elsewhere().release("1.0.0")
		equal(t, "images to sign", w.sign(s.Catalog.Digest), 0)
	})

	// A second key's claims go under the same tags.
	w.registry.Play(w.registry.Immutable("latest"))
	w.options.SignKey = keyOf(t, "other")
	_, err = w.project().Sign(t.Context(), []string{s.Catalog.Digest}, w.options.Target)
	expectIn(t, fmt.Sprint(err), "Exempt the tags sha256-*")
}

func TestVerifyNamesEachFault(t *testing.T) {
	w := newSigningWorld(t)
	w.release("")
	tags, key := w.tags(), w.options.SignKey.PublicKey
	beside := func(tag, suffix string) string { return imageref.DigestTag(w.ref(tag)+"@"+tags[tag], suffix) }

	fixture.Must(t, crane.Tag(w.ref("sample:v1.2.0"), "v1.0.0"))
	fixture.Must(t, crane.Delete(imageref.Pin(w.ref("sample-operator"), tags["sample-operator:v1.0.0"])))
	// A valid signature, but of another image.
	fixture.Must(t, crane.Copy(beside("sample:v1.2.0", ".sig"), beside("sample:v1.1.0", ".sig")))
	fixture.Must(t, crane.Delete(beside("sample-operator:v1.1.0", ".att")))
	fixture.Must(t, crane.Delete(beside("sample:v1.1.1", "")))

	layerOf := func(tag string) string {
		manifest, err := fixture.Pull(t, w.ref(tag), "amd64").Manifest()
		fixture.Must(t, err)
		return manifest.Layers[len(manifest.Layers)-1].Digest.String()
	}
	lost, spoilt := layerOf("sample-operator:v1.1.1"), layerOf("sample:v1.2.0")
	w.registry.Play(func(answer http.ResponseWriter, request *http.Request) bool {
		if strings.HasSuffix(request.URL.Path, spoilt) && request.Method == http.MethodGet {
			answer.(http.Flusher).Flush() // so that no length gives it away
			_, _ = answer.Write([]byte("something else"))
			return true
		}
		return strings.HasSuffix(request.URL.Path, lost) && fixture.Refuse(answer, http.StatusNotFound, "BLOB_UNKNOWN", "gone")
	})

	const gone, damaged = "changed sample:v1.0.0, missing sample-operator:v1.0.0, ", "missing sample-operator:v1.1.1, changed sample:v1.2.0"
	equal(t, "faults without a key", w.faults(w.place(), nil), gone+damaged)
	equal(t, "faults", w.faults(w.place(), key), gone+"unsigned sample:v1.1.0, unsigned sample-operator:v1.1.0, unsigned sample:v1.1.1, "+damaged)

	w.registry.Play()
	equal(t, "images repaired", w.sign(tags["sample:v1.1.0"], tags["sample-operator:v1.1.0"], tags["sample:v1.1.1"]), 3)
	equal(t, "faults afterwards", w.faults(w.place(), key)+", ", gone)
}

func TestOlderImagesAreSignedOnlyByName(t *testing.T) {
	w := newWorld(t)
	old := w.release("1.0.0").Catalog.Digest
	before := w.tags()

	w.options.SignKey = keyOf(t, "publisher")
	w.writesNothing(func() {
		w.refuse("1.1.0", "is not signed with this key", "agones-olm sign "+old)
		w.options.DryRun = true
		equal(t, "images that would be signed", w.sign(old), 3)
		w.options.DryRun = false
	})
	w.killEach(5, func(ctx context.Context) error {
		_, err := w.project().Sign(ctx, []string{old}, w.options.Target)
		return err
	})
	w.verifies()

	// The record says nothing of signing yet, so only the signature itself can stop this.
	w.options.SignKey = nil
	w.refuse("1.1.0", "give --sign-key")
	w.options.SignKey = keyOf(t, "publisher")
	second := w.release("1.1.0").Catalog.Digest
	w.verifies()
	w.keeps(before)

	w.options.SignKey = keyOf(t, "other")
	w.refuse("1.1.1", "was signed with the key "+keyOf(t, "publisher").Fingerprint())
	equal(t, "images signed with the new key", w.sign(second), 5)
	equal(t, "faults by the old key", w.faults(w.place(), keyOf(t, "publisher").PublicKey), "")
	w.release("1.1.1")
	w.verifies()

	_, err := w.project().Sign(t.Context(), []string{"sha256:" + strings.Repeat("0", 64)}, w.options.Target)
	expectError(t, err, "is in none of")
}

func TestASignedCatalogIsNeverFollowedByAnUnsignedOne(t *testing.T) {
	w := newSigningWorld(t)
	s := w.release("1.0.0")
	fixture.Must(t, crane.Delete(imageref.DigestTag(w.ref(latest)+"@"+s.Catalog.Digest, ".sig")))
	before := w.tags()

	w.options.SignKey = nil
	w.release("1.0.0")
	w.refuse("1.1.0", "give --sign-key")
	fails(t, w.tryRebuild(t.Context(), "1.0.0", "Why."), "give --sign-key")
	w.options.DryRun = true
	w.refuse("1.1.0", "give --sign-key")
	equal(t, "tags", w.tags(), before)
}

func TestWhatSomebodyElseHasPushedIsNotSigned(t *testing.T) {
	w := newSigningWorld(t)
	w.release("1.0.0")

	// These are sound images, but not those that this run makes.
	rival := w.rival(otherSummary)
	rival.options.SignKey, rival.options.Registry = nil, w.registry.Host+"/rival"
	rival.release("1.1.0")
	fixture.Must(t, crane.Copy(w.registry.Backdoor+"/rival/sample:v1.1.0", w.ref("sample:v1.1.0")))

	planted := w.tags()["sample:v1.1.0"]
	equal(t, "published", publishedIn(w.release("1.1.0")), "1.1.0-1")
	equal(t, "tags that sign it", fixture.Matching(slices.Collect(maps.Keys(w.tags())), strings.Replace(planted, ":", "-", 1)), []string{})
	w.verifies()
}

func TestAKilledSigningReleaseIsFinishedByTheNext(t *testing.T) {
	w := newSigningWorld(t)
	w.killEach(2, func(ctx context.Context) error { return errorOf(w.try(ctx, "1.0.0")) })
	w.verifies()
}

func TestForeignContentIsNamedAsSuch(t *testing.T) {
	for name, c := range map[string]struct{ path, mediaType, body string }{
		"a catalog of schema 1": {"-catalog/manifests/latest", "application/vnd.docker.distribution.manifest.v1+json", `{"schemaVersion":1}`},
		"a web page":            {"-catalog/manifests/latest", "text/html", "<html>"},
		"a page of tags":        {"/sample/tags/list", "text/html", "<html>"},
		"an empty index":        {"-catalog/manifests/latest", "application/vnd.oci.image.index.v1+json", `{"schemaVersion":2,"manifests":[]}`},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.registry.Play(func(answer http.ResponseWriter, request *http.Request) bool {
				if !strings.HasSuffix(request.URL.Path, c.path) {
					return false
				}
				answer.Header().Set("Content-Type", c.mediaType)
				_, _ = answer.Write([]byte(c.body))
				return true
			})
			w.writesNothing(func() { w.refuse("1.0.0", "this tool did not make it") })
		})
	}
}
