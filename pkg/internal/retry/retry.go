// Package retry repeats HTTP requests that fail for a passing reason.
//
// go-containerregistry's own retries ignore Retry-After and do not cover every request.
package retry

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Transport retries with exponential backoff.
type Transport struct {
	Next http.RoundTripper
	// Wait sleeps between attempts. Nil means the real clock.
	Wait func(context.Context, time.Duration) error
}

// Eight attempts span about half a minute, unless the server asks for more.
const (
	attempts     = 8
	firstDelay   = 250 * time.Millisecond
	longestDelay = 2 * time.Minute
	// refusedAttempts is lower, because a refused connection is usually a mistyped address.
	refusedAttempts = 3
)

var passing = []int{
	http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusBadGateway,
	http.StatusServiceUnavailable, http.StatusGatewayTimeout, 499, 520, 522, 524,
}

// RoundTrip returns the last attempt's result when all fail.
func (t Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	wait := t.Wait
	if wait == nil {
		wait = sleep
	}
	repeatable := request.Body == nil || request.Body == http.NoBody || request.GetBody != nil
	for attempt := 1; ; attempt++ {
		response, err := t.Next.RoundTrip(request)
		last := attempt == attempts || attempt >= refusedAttempts && errors.Is(err, syscall.ECONNREFUSED)
		if last || !repeatable || request.Context().Err() != nil ||
			err == nil && !slices.Contains(passing, response.StatusCode) || err != nil && !Transient(err) {
			return response, err
		}
		delay := firstDelay << (attempt - 1)
		delay += rand.N(delay / 4) // keeps parallel requests from coming back together
		if response != nil {
			delay = min(max(delay, retryAfter(response.Header)), longestDelay)
			_ = response.Body.Close() // the answer is being discarded
		}
		if err := wait(request.Context(), delay); err != nil {
			return nil, err
		}
		if request.GetBody != nil {
			request = request.Clone(request.Context())
			if request.Body, err = request.GetBody(); err != nil {
				return nil, err
			}
		}
	}
}

// Transient reports whether a network error may go away by itself.
func Transient(err error) bool {
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return dns.IsTimeout
	}
	if network, ok := errors.AsType[net.Error](err); ok && network.Timeout() {
		return true
	}
	for _, cause := range []error{io.EOF, io.ErrUnexpectedEOF, syscall.ECONNRESET, syscall.ECONNREFUSED, syscall.EPIPE, net.ErrClosed} {
		if errors.Is(err, cause) {
			return true
		}
	}
	// net/http has no exported types for these.
	return err != nil && slices.ContainsFunc([]string{"GOAWAY", "stream error", "server closed idle connection"},
		func(text string) bool { return strings.Contains(err.Error(), text) })
}

// retryAfter measures a date against the server's own clock where it can.
func retryAfter(header http.Header) time.Duration {
	text := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(text, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	until, err := http.ParseTime(text)
	if err != nil {
		return 0
	}
	if now, err := http.ParseTime(header.Get("Date")); err == nil {
		return until.Sub(now)
	}
	return time.Until(until)
}

func sleep(ctx context.Context, delay time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(delay):
		return nil
	}
}
