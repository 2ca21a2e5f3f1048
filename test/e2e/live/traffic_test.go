//go:build real

package live

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/agones-operator/agones-olm/test/harness"
)

// requests are what a studio's clients keep asking for, by name.
type requests map[string]func(context.Context) error

func ping(address string) error {
	const message = "still there?"
	answer, err := harness.Exchange(address, message)
	if err == nil && !strings.Contains(answer, message) {
		return fmt.Errorf("the game answers %q", answer)
	}
	return err
}

// withoutFailure fails the test if a request fails, of those that it sends every 100 ms for as long as work takes.
func withoutFailure(t *testing.T, sent requests, work func()) {
	t.Helper()
	done := make(chan struct{})
	var clients sync.WaitGroup
	for name, request := range sent {
		clients.Go(func() { keepSending(t, name, request, done) })
	}

	defer clients.Wait()
	defer close(done)
	work()
}

func keepSending(t *testing.T, name string, request func(context.Context) error, done <-chan struct{}) {
	ticks := time.NewTicker(100 * time.Millisecond)
	defer ticks.Stop()

	sent, failed := 0, 0
	for {
		sent++
		if err := request(t.Context()); err != nil {
			failed++
			if failed <= 3 {
				t.Errorf("%s: request %d failed at %s: %v", name, sent, time.Now().Format("15:04:05.000"), err)
			}
		}

		select {
		case <-ticks.C:
		case <-done:
			t.Logf("%s: %d of %d failed", name, failed, sent)
			return
		}
	}
}

// clients are the requests that must never fail: one through the webhooks, and one to a game if there is one.
func (s *site) clients(t *testing.T, game string) requests {
	t.Helper()
	if err := s.subject.admit(t.Context(), s.Cluster, false); err == nil || !strings.Contains(err.Error(), "denied the request") {
		t.Fatalf("the webhook does not judge requests: an invalid one gives %v", err)
	}

	clients := requests{
		"admission": func(ctx context.Context) error { return s.subject.admit(ctx, s.Cluster, true) },
	}
	if game != "" {
		clients["game"] = func(context.Context) error { return ping(game) }
	}
	return clients
}
