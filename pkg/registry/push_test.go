package registry_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	ggcr "github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/stream"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func smallImage(t *testing.T) v1.Image {
	t.Helper()
	img, err := random.Image(1<<10, 1)
	fixture.Must(t, err)
	return img
}

func checkPushed(t *testing.T, reference string) {
	t.Helper()
	img, err := retryingClient(withoutWaiting).Image(t.Context(), reference)
	fixture.Must(t, err)
	fixture.Must(t, validate.Image(img))
}

func TestASmallBlobTakesTwoRequestsOnce(t *testing.T) {
	server, client, img := fixture.NewRegistry(t), retryingClient(withoutWaiting), smallImage(t)
	for _, tag := range []string{":v1", ":v2"} {
		fixture.Must(t, client.Move(t.Context(), server.Host+"/org/repo"+tag, img))
	}

	if sent := fixture.Matching(server.Requests(), "/blobs/"); len(sent) != 4 {
		t.Errorf("a layer and a config took %v", sent)
	}
	checkPushed(t, server.Host+"/org/repo:v2")
}

func TestANewTagWritesItsManifestOnce(t *testing.T) {
	server, client, img := fixture.NewRegistry(t), retryingClient(withoutWaiting), smallImage(t)
	reference := server.Host + "/org/repo:v1"
	fixture.Must(t, client.Prepare(t.Context(), reference, img))
	if sent := fixture.Matching(server.Requests(), "^PUT .*/manifests/"); len(sent) > 0 {
		t.Errorf("preparing took %v", sent)
	}

	fixture.Must(t, client.Create(t.Context(), reference, img))
	if sent := fixture.Matching(server.Requests(), "^(POST|PUT) "); len(sent) != 1 {
		t.Errorf("the tag took %v", sent)
	}
	checkPushed(t, reference)
}

func TestALargeBlobIsNotSentAgain(t *testing.T) {
	server, img := fixture.NewRegistry(t), largeImage(t)
	for _, tag := range []string{":v1", ":v2"} {
		fixture.Must(t, retryingClient(withoutWaiting).Move(t.Context(), server.Host+"/org/repo"+tag, img))
	}

	if sent := fixture.Matching(server.Requests(), "^PATCH "); len(sent) != 1 {
		t.Errorf("the layer took %v", sent)
	}
}

func TestAStreamedLayerIsPushed(t *testing.T) {
	layers, err := smallImage(t).Layers()
	fixture.Must(t, err)
	content, err := layers[0].Uncompressed()
	fixture.Must(t, err)
	img, err := mutate.AppendLayers(empty.Image, stream.NewLayer(content))
	fixture.Must(t, err)

	reference := fixture.NewRegistry(t).Host + "/org/repo:v1"
	fixture.Must(t, retryingClient(withoutWaiting).Move(t.Context(), reference, img))
	checkPushed(t, reference)
}

func TestUploadsMayGoToAnotherAddress(t *testing.T) {
	var uploads atomic.Int32
	for method, pointTo := range map[string]func(host string, w http.ResponseWriter, r *http.Request){
		http.MethodPost: func(host string, w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Location", fmt.Sprint("http://", host, r.URL.Path, uploads.Add(1)))
			w.WriteHeader(http.StatusAccepted)
		},
		http.MethodPut: func(host string, w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "http://"+host+r.URL.RequestURI(), http.StatusTemporaryRedirect)
		},
	} {
		t.Run(method, func(t *testing.T) {
			server := fixture.NewRegistry(t)
			server.Play(func(w http.ResponseWriter, r *http.Request) bool {
				if r.Method == method {
					pointTo(server.Backdoor, w, r)
				}
				return r.Method == method
			})

			fixture.Must(t, retryingClient(withoutWaiting).Move(t.Context(), server.Host+"/org/repo:v1", smallImage(t)))
			checkPushed(t, server.Host+"/org/repo:v1")
		})
	}
}

func TestReferrersAreListedWithOrWithoutTheAPI(t *testing.T) {
	for _, hasAPI := range []bool{true, false} {
		store := ggcr.New(ggcr.Logger(log.New(io.Discard, "", 0)), ggcr.WithReferrersSupport(hasAPI))
		tagWrites := 0
		repository := fixture.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPut && strings.Contains(r.URL.Path, "/manifests/sha256-") {
				tagWrites++
			}
			store.ServeHTTP(w, r)
		})) + "/org/repo"

		client, img := retryingClient(withoutWaiting), smallImage(t)
		subject, err := oci.Describe(img)
		fixture.Must(t, err)
		reference := repository + "@" + subject.Digest.String()
		fixture.Must(t, client.Move(t.Context(), reference, img))

		var referrers []v1.Image
		for range 4 {
			referrers = append(referrers, mutate.Subject(mutate.MediaType(smallImage(t), types.OCIManifestSchema1), subject).(v1.Image))
		}
		for _, batch := range [][]v1.Image{referrers[:3], referrers[2:], referrers} {
			fixture.Must(t, client.Attach(t.Context(), reference, batch...))
		}

		listed, err := client.Referrers(t.Context(), reference)
		fixture.Must(t, err)
		for _, referrer := range referrers {
			digest, _ := referrer.Digest()
			if !slices.ContainsFunc(listed, func(d v1.Descriptor) bool { return d.Digest == digest }) {
				t.Errorf("with the API %v, %s is not listed", hasAPI, digest)
			}
		}
		if want := map[bool]int{true: 0, false: 2}[hasAPI]; tagWrites != want || len(listed) != 4 {
			t.Errorf("with the API %v, %d are listed, and the fallback tag was written %d times", hasAPI, len(listed), tagWrites)
		}
	}
}
