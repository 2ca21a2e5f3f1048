package registry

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

// RetryTransport retries with exponential backoff, also when the body of a response breaks off.
type RetryTransport struct {
	Next http.RoundTripper
	// Wait sleeps between attempts. Nil means a real sleep.
	Wait func(context.Context, time.Duration) error
}

const (
	// attempts span about half a minute, unless the server asks for more.
	attempts = 8
	// refusedAttempts span eight seconds: enough for a server to restart, and bearable for a mistyped address.
	refusedAttempts = 6
	// stalledAttempts is low because each takes minutes. The second is for a connection that had died.
	stalledAttempts = 2

	firstDelay   = 250 * time.Millisecond
	longestDelay = 2 * time.Minute
)

// Retrying returns the transport for chart servers and registries: it retries, and holds each attempt to a pace
// that any working link exceeds.
func Retrying(next http.RoundTripper) RetryTransport {
	return RetryTransport{Next: Paced{Next: next, Bytes: 64 << 10, Window: 2 * time.Minute}}
}

// RoundTrip returns the last attempt's result when all fail.
func (t RetryTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	var failed failures
	for {
		if err := checkGuard(request); err != nil {
			closeBody(request)
			return nil, err
		}

		response, err := t.attempt(request)
		if !passing(response, err) || !repeatable(request) || !failed.allowAnother(err) {
			return response, err
		}

		delay := failed.delay()
		if response != nil {
			delay = max(delay, retryAfter(response.Header))
			_ = response.Body.Close() // the answer is being discarded
		}
		if err := t.wait(request.Context(), delay); err != nil {
			return nil, err
		}

		request, err = Rewound(request)
		if err != nil {
			return nil, err
		}
	}
}

// Rewound returns the request with its body at the start again.
func Rewound(request *http.Request) (*http.Request, error) {
	if request.GetBody == nil {
		return request, nil
	}
	body, err := request.GetBody()
	if err != nil {
		return nil, err
	}
	again := request.Clone(request.Context())
	again.Body = body
	return again, nil
}

func repeatable(request *http.Request) bool {
	canResend := !hasBody(request) || request.GetBody != nil
	return canResend && request.Context().Err() == nil
}

func hasBody(request *http.Request) bool {
	return request.Body != nil && request.Body != http.NoBody
}

// closeBody does what net/http expects of a transport that does not send the request.
func closeBody(request *http.Request) {
	if request.Body != nil {
		_ = request.Body.Close() // nothing is read from it
	}
}

// failures counts the attempts of one request that have failed.
type failures struct{ all, refused, stalled int }

// allowAnother counts one more failure. The error is nil for a failure that the server reported.
func (f *failures) allowAnother(err error) bool {
	f.all++
	if errors.Is(err, syscall.ECONNREFUSED) {
		f.refused++
	}
	if errors.Is(err, errStalled) {
		f.stalled++
	}
	return f.all < attempts && f.refused < refusedAttempts && f.stalled < stalledAttempts
}

func (f *failures) delay() time.Duration {
	delay := firstDelay << (f.all - 1)
	return delay + rand.N(delay/4) // keeps parallel requests from coming back together
}

var passingStatuses = []int{
	http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusBadGateway,
	http.StatusServiceUnavailable, http.StatusGatewayTimeout, 499, 520, 521, 522, 524,
}

// passing reports whether an attempt failed in a way that may go away by itself.
func passing(response *http.Response, err error) bool {
	if err != nil {
		return transient(err)
	}
	return slices.Contains(passingStatuses, response.StatusCode)
}

var (
	transientErrors = []error{
		errStalled, io.EOF, io.ErrUnexpectedEOF, net.ErrClosed,
		syscall.ECONNRESET, syscall.ECONNREFUSED, syscall.ECONNABORTED, syscall.EPIPE,
	}
	// net/http has no exported types for these.
	transientTexts = []string{"GOAWAY", "stream error", "server closed idle connection", "client connection lost", "unexpected EOF"}
)

func transient(err error) bool {
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return dns.IsTimeout
	}
	if network, ok := errors.AsType[net.Error](err); ok && network.Timeout() {
		return true
	}

	isCause := func(cause error) bool { return errors.Is(err, cause) }
	isInText := func(text string) bool { return strings.Contains(err.Error(), text) }
	return slices.ContainsFunc(transientErrors, isCause) || slices.ContainsFunc(transientTexts, isInText)
}

// retryAfter measures a date against the server's own clock, which HTTP has it send too.
func retryAfter(header http.Header) time.Duration {
	text := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(text, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}

	until, untilErr := http.ParseTime(text)
	now, nowErr := http.ParseTime(header.Get("Date"))
	if untilErr != nil || nowErr != nil {
		return 0
	}
	return until.Sub(now)
}

func (t RetryTransport) wait(ctx context.Context, delay time.Duration) error {
	delay = min(delay, longestDelay)
	if t.Wait != nil {
		return t.Wait(ctx, delay)
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(delay):
		return nil
	}
}
