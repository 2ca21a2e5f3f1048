package registry_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func retryingClient(wait func(context.Context, time.Duration) error) *registry.Client {
	return registry.New(registry.Credentials{}, registry.RetryTransport{Next: http.DefaultTransport, Wait: wait})
}

func withoutWaiting(context.Context, time.Duration) error { return nil }

// largeImage has a layer that is too long for the transport to read ahead.
func largeImage(t *testing.T) v1.Image {
	t.Helper()
	img, err := random.Image(3<<20, 1)
	fixture.Must(t, err)
	return img
}

// emptyRegistry answers as a new registry does.
func emptyRegistry(t *testing.T) http.Handler {
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: fixture.NewRegistry(t).Backdoor})
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	return proxy
}

func pushAndReadBack(t *testing.T, client *registry.Client, repository string) {
	t.Helper()
	fixture.Must(t, client.Move(t.Context(), repository+":v1", largeImage(t)))

	tags, err := client.Tags(t.Context(), repository)
	if err != nil || len(tags) != 1 {
		t.Fatalf("the tags are %v, %v", tags, err)
	}

	img, err := client.Image(t.Context(), repository+":v1")
	fixture.Must(t, err)
	fixture.Must(t, validate.Image(img))
}

func TestEveryKindOfAnswerMayBeCutShort(t *testing.T) {
	for name, cutAt := range map[string]int{"at the start": 5, "far into a layer": 2 << 20} {
		t.Run(name, func(t *testing.T) {
			store := emptyRegistry(t)
			var asked sync.Map
			host := fixture.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if _, again := asked.LoadOrStore(r.Method+r.URL.Path, true); again {
					store.ServeHTTP(w, r)
					return
				}
				fixture.CutAfter(cutAt, store).ServeHTTP(w, r)
			}))

			pushAndReadBack(t, retryingClient(withoutWaiting), host+"/org/repo")
		})
	}
}

func TestRegistryMayRestartAtAnyRequest(t *testing.T) {
	for restartAt := int32(1); ; restartAt++ {
		store := emptyRegistry(t)
		var requests atomic.Int32
		var server *fixture.Restartable
		server = fixture.ServeRestartable(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if requests.Add(1) == restartAt {
				server.StopFor(3 * time.Second)
				return
			}
			store.ServeHTTP(w, r)
		}))

		pushAndReadBack(t, retryingClient(server.Wait), server.Host+"/org/repo")
		if requests.Load() < restartAt {
			return
		}
	}
}

// go-containerregistry repeats a PUT by itself for the last two answers.
func TestGuardStopsEveryRepeatOfATagsPut(t *testing.T) {
	for name, answer := range map[string]func(http.ResponseWriter){
		"no answer":      func(http.ResponseWriter) { panic(http.ErrAbortHandler) },
		"a busy gateway": func(w http.ResponseWriter) { w.WriteHeader(http.StatusBadGateway) },
		"a lost upload":  func(w http.ResponseWriter) { fixture.Refuse(w, http.StatusBadRequest, "DIGEST_INVALID", "lost") },
		"an expired login": func(w http.ResponseWriter) {
			w.Header().Set("WWW-Authenticate", `Bearer realm="unused"`)
			w.WriteHeader(http.StatusUnauthorized)
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := fixture.NewRegistry(t)
			failTag := func(w http.ResponseWriter, r *http.Request) bool {
				if r.Method != http.MethodPut || !strings.HasSuffix(r.URL.Path, "/manifests/v1") {
					return false
				}
				_, _ = io.Copy(io.Discard, r.Body)
				answer(w)
				return true
			}
			server.Play(failTag, (&fixture.Auth{Robot: "robot", Password: "right"}).Fault)

			login := registry.Credentials{Host: server.Host, Username: "robot", Password: "right"}
			client := registry.New(login, registry.RetryTransport{Next: http.DefaultTransport, Wait: withoutWaiting})
			ctx := registry.Guarded(t.Context(), func(context.Context) error { return registry.ErrTaken })
			err := client.Move(ctx, server.Host+"/org/repo:v1", largeImage(t))

			puts := fixture.Matching(server.Requests(), "^PUT .*/manifests/v1$")
			if !errors.Is(err, registry.ErrTaken) || len(puts) != 1 {
				t.Errorf("after %d PUTs, got %v", len(puts), err)
			}
		})
	}
}
