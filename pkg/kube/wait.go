package kube

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

const (
	firstPause    = 200 * time.Millisecond
	longestPause  = time.Second
	reminderEvery = 30 * time.Second
)

// Waiter polls. It knows nothing of what it waits for.
type Waiter struct {
	// timeout bounds each wait, not their sum, since an upgrade may have any number of hops.
	timeout time.Duration
	say     func(string)
}

// Until polls until check returns nil. Any other result is the reason why the wait goes on.
func (w Waiter) Until(ctx context.Context, what string, check func() error) error {
	deadline := time.After(w.timeout)
	reminder := time.Tick(reminderEvery)

	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		reason := check()
		if reason == nil {
			return nil
		}
		if isFinal(reason) {
			return fmt.Errorf("waiting for %s: %w", what, reason)
		}

		select {
		case <-ctx.Done():
			return fmt.Errorf("stopped while waiting for %s; it is safe to run this again", what)
		case <-deadline:
			return fmt.Errorf("waited %s for %s: %w", w.timeout, what, reason)
		case <-reminder:
			w.say(fmt.Sprintf("Still waiting for %s: %.500s", what, reason))
		case <-time.After(pause):
		}
	}
}

type finalError struct{ error }

// Finalf gives a reason that no waiting will change, and so ends a wait at once.
func Finalf(format string, args ...any) error {
	return finalError{fmt.Errorf(format, args...)}
}

func isFinal(reason error) bool {
	_, marked := errors.AsType[finalError](reason)
	return marked || apierrors.IsForbidden(reason) || apierrors.IsUnauthorized(reason)
}

// Reason joins the parts that are not empty, as a cluster's messages often are.
func Reason(parts ...string) error {
	said := slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	return errors.New(strings.Join(said, ": "))
}
