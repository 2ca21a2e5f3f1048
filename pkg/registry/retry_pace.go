package registry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"
)

var errStalled = errors.New("the transfer made no progress")

// Paced ends a request that moves fewer than Bytes in a Window, which would otherwise hang an unattended run for ever.
// A transfer that keeps that pace may take as long as it needs.
type Paced struct {
	Next   http.RoundTripper
	Bytes  int
	Window time.Duration
}

// RoundTrip gives the server one Window to answer, from the end of the request.
func (p Paced) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	stall := func() {
		cancel(fmt.Errorf("%w: less than %d KiB moved to or from %s in %v", errStalled, p.Bytes>>10, request.URL.Host, p.Window))
	}
	response, err := p.send(request.WithContext(ctx), stall)
	if err != nil {
		cancel(nil)
		return nil, stalledOr(ctx, err)
	}
	response.Body = &pacedDownload{ReadCloser: response.Body, pace: p, ctx: ctx, cancel: cancel, stall: stall}
	return response, nil
}

func (p Paced) send(request *http.Request, stall func()) (*http.Response, error) {
	// A server may answer before it has read the whole upload, whose reads then set the timer again.
	var answered atomic.Bool
	defer answered.Store(true)
	deadline := time.AfterFunc(p.Window, func() {
		if !answered.Load() {
			stall()
		}
	})
	defer deadline.Stop()

	if hasBody(request) {
		request.Body = &pacedUpload{ReadCloser: request.Body, pace: p, deadline: deadline}
	}
	if getBody := request.GetBody; getBody != nil && hasBody(request) {
		request.GetBody = func() (io.ReadCloser, error) {
			body, err := getBody()
			return &pacedUpload{ReadCloser: body, pace: p, deadline: deadline}, err
		}
	}
	return p.Next.RoundTrip(request)
}

// stalledOr prefers our reason for cancelling a request to net/http's account of it.
func stalledOr(ctx context.Context, err error) error {
	if cause := context.Cause(ctx); errors.Is(cause, errStalled) {
		return cause
	}
	return err
}

// pacedUpload puts the deadline off as the connection takes the bytes.
type pacedUpload struct {
	io.ReadCloser
	pace     Paced
	deadline *time.Timer
	moved    int
}

func (u *pacedUpload) Read(p []byte) (int, error) {
	n, err := u.ReadCloser.Read(p)
	u.moved += n
	if u.moved >= u.pace.Bytes || err != nil {
		u.moved = 0
		u.deadline.Reset(u.pace.Window)
	}
	return n, err
}

// pacedDownload counts only the time spent in Read: a caller that is busy elsewhere is no fault of the server's.
type pacedDownload struct {
	io.ReadCloser
	pace   Paced
	ctx    context.Context
	cancel context.CancelCauseFunc
	stall  func()
	moved  int
	waited time.Duration
}

func (d *pacedDownload) Read(p []byte) (int, error) {
	start := time.Now()
	deadline := time.AfterFunc(d.pace.Window-d.waited, d.stall)
	n, err := d.ReadCloser.Read(p)
	deadline.Stop()

	d.moved += n
	d.waited += time.Since(start)
	if d.moved >= d.pace.Bytes {
		d.moved, d.waited = 0, 0
	}
	if err == nil || errors.Is(err, io.EOF) {
		return n, err
	}
	return n, stalledOr(d.ctx, err)
}

func (d *pacedDownload) Close() error {
	defer d.cancel(nil)
	return d.ReadCloser.Close()
}
