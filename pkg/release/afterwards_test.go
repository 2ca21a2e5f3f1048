package release_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/pkg/sign"
	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/test/fixture"
)

// These helpers run the commands that work on what a world has published.

const anyWrite = "^(PUT|POST|PATCH|DELETE)"

// keys are made once, because opening one is slow on purpose.
var keys sync.Map

func keyOf(t *testing.T, owner string) *sign.Key {
	t.Helper()
	open, _ := keys.LoadOrStore(owner, sync.OnceValues(func() (*sign.Key, error) {
		private, _ := fixture.KeyPair(t)
		return sign.ParseKey([]byte(private), []byte(fixture.KeyPassword))
	}))
	key, err := open.(func() (*sign.Key, error))()
	fixture.Must(t, err)
	return key
}

func newSigningWorld(t *testing.T) *world {
	w := newWorld(t)
	w.options.SignKey = keyOf(t, "publisher")
	return w
}

func (w *world) place() registry.Place { return registry.Place{Namespace: w.options.Registry} }

func rangeOf(t *testing.T, text string) version.Range {
	t.Helper()
	parsed, err := version.ParseRange(text)
	fixture.Must(t, err)
	return parsed
}

func expectError(t *testing.T, err error, texts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("succeeded; want an error with %q", texts)
	}
	expectIn(t, err.Error(), texts...)
}

func expectIn(t *testing.T, got any, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(fmt.Sprint(got), text) {
			t.Errorf("no %q in:\n%v", text, got)
		}
	}
}

// writesNothing fails if act sends the world's registry anything but reads.
func (w *world) writesNothing(act func()) {
	w.t.Helper()
	w.registry.Requests()
	act()
	if writes := fixture.Matching(w.registry.Requests(), anyWrite); len(writes) > 0 {
		w.t.Errorf("it wrote: %q", writes)
	}
}

// faults gives what verify finds, as "FAULT IMAGE, ...", with the images' own names only.
func (w *world) faults(place registry.Place, key *sign.PublicKey) string {
	w.t.Helper()
	found, err := w.project().Verify(w.t.Context(), place, key, false)
	if (err != nil) != (len(found.Problems) > 0) {
		w.t.Fatalf("verify gave %v, with the problems %v", err, found.Problems)
	}

	var faults []string
	for _, problem := range found.Problems {
		name := strings.TrimLeft(strings.TrimPrefix(problem.Image, place.String()), "/:")
		if strings.Contains(name, "-catalog:v") {
			name = "catalog"
		}
		faults = append(faults, fmt.Sprint(problem.Fault, " ", name))
	}
	return strings.Join(faults, ", ")
}

// verifies fails unless all is there and, in a world with a key, signed.
func (w *world) verifies() {
	w.t.Helper()
	var key *sign.PublicKey
	if w.options.SignKey != nil {
		key = w.options.SignKey.PublicKey
	}
	equal(w.t, "faults", w.faults(w.place(), key), "")
}

func (w *world) tryRebuild(ctx context.Context, versions, reason string) *release.Summary {
	options := w.options
	options.Versions = rangeOf(w.t, versions)
	return w.project().Rebuild(ctx, reason, options)
}

func (w *world) rebuild(versions, reason string) *release.Summary {
	w.t.Helper()
	return succeeds(w.t, w.tryRebuild(w.t.Context(), versions, reason))
}

// tryWithdraw takes builds with spaces between them, or else a range.
func (w *world) tryWithdraw(what string, request catalog.WithdrawRequest) (*release.Withdrawing, error) {
	for word := range strings.FieldsSeq(what) {
		if v, err := version.Parse(word); err == nil {
			request.Builds = append(request.Builds, v)
		} else {
			request.Versions = rangeOf(w.t, what)
		}
	}
	request.Reason = "Faulty."
	return w.project().Withdraw(w.t.Context(), request, w.options.RuleOptions, w.options.Target)
}

func (w *world) withdraw(what string) *release.Withdrawing {
	w.t.Helper()
	done, err := w.tryWithdraw(what, catalog.WithdrawRequest{})
	fixture.Must(w.t, err)
	return done
}

func (w *world) undo(what string) {
	w.t.Helper()
	_, err := w.tryWithdraw(what, catalog.WithdrawRequest{Undo: true})
	fixture.Must(w.t, err)
}

func (w *world) deprecations() string {
	var lines []string
	for _, blob := range w.catalogAt(latest).Deprecations {
		for _, entry := range blob.Entries {
			lines = append(lines, strings.TrimPrefix(entry.Reference.Name, "sample-operator")+" "+entry.Message)
		}
	}
	return strings.Join(lines, "\n")
}

// walk gives the steps that the published catalog offers a cluster, having checked that both OLMs take the same.
func (w *world) walk(channelName, from string) string {
	w.t.Helper()
	channel, err := catalog.Graph(w.catalogAt(latest))[0].Channel(channelName)
	fixture.Must(w.t, err)
	v, err := version.Parse(from)
	fixture.Must(w.t, err)
	installed := graph.Layout("sample-operator", []version.Version{v}).Channels[0].Entries[0]
	installed.Deprecated = true // so that OLM v1 does not prefer it for being absent from the deprecations

	var walks []string
	for _, olm := range []graph.OLM{graph.V0, graph.V1} {
		var steps []string
		for _, step := range channel.Walker(olm).Walk(installed) {
			steps = append(steps, step.Label())
		}
		walks = append(walks, strings.Join(steps, " "))
	}
	equal(w.t, "the walk under OLM v1", walks[1], walks[0])
	return walks[0]
}

// killEach stops a command before its first manifest, then ever later, until one run gets through.
func (w *world) killEach(step int, run func(context.Context) error) {
	w.t.Helper()
	for allowed := 0; ; allowed += step {
		ctx, cancel := context.WithCancel(w.t.Context())
		w.afterWrites(allowed, cancel)
		err := run(ctx)
		killed := ctx.Err() != nil
		cancel()
		w.intercept = nil

		if !killed {
			fixture.Must(w.t, err)
			equal(w.t, "a run was killed", allowed > 0, true)
			return
		}
	}
}

func errorOf(s *release.Summary) error {
	if len(s.Failed) == 0 {
		return nil
	}
	return fmt.Errorf("failed: %s", complaints(s))
}

func (w *world) afterWrites(allowed int, act func()) {
	var writes atomic.Int32
	w.intercept = func(request *http.Request) {
		isWrite := request.Method == http.MethodPut && strings.Contains(request.URL.Path, "/manifests/")
		if isWrite && int(writes.Add(1)) > allowed {
			act()
		}
	}
}
