package registry

import (
	"bytes"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"net/http"
	"strings"
)

// headSize is how much of a body is read before the caller sees any. A break within it fails the attempt as a whole,
// which suits tokens, tag lists and manifests: they are short, and may differ from one attempt to the next.
const headSize = 1 << 20

// attempt sends the request once.
func (t RetryTransport) attempt(request *http.Request) (*http.Response, error) {
	response, err := t.Next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	head, err := io.ReadAll(io.LimitReader(response.Body, headSize))
	if err != nil {
		_ = response.Body.Close() // it has failed already
		return nil, cutShort(err)
	}
	response.Body = readCloser{io.MultiReader(bytes.NewReader(head), response.Body), response.Body}
	isLongDownload := len(head) == headSize && request.Method == http.MethodGet && response.StatusCode == http.StatusOK
	if isLongDownload {
		response.Body = &download{transport: t, request: request, etag: rangeValidator(response), body: response.Body, sum: crc32.NewIEEE()}
	}
	return response, nil
}

type readCloser struct {
	io.Reader
	io.Closer
}

func cutShort(err error) error {
	if errors.Is(err, errStalled) {
		return err
	}
	return fmt.Errorf("the answer was cut short: %w", err)
}

// rangeValidator returns the ETag with which a part of the same body can be asked for, or nothing.
func rangeValidator(response *http.Response) string {
	etag := response.Header.Get("ETag")
	if response.Uncompressed || strings.HasPrefix(etag, "W/") {
		return ""
	}
	return etag
}

// download is a long body that goes on where it broke off.
type download struct {
	transport RetryTransport
	request   *http.Request
	etag      string
	body      io.ReadCloser
	failed    failures
	// offset and sum describe what the caller has read.
	offset int64
	sum    hash.Hash32
	// err is set once the download is given up.
	err error
}

func (d *download) Read(p []byte) (int, error) {
	for d.err == nil {
		n, err := d.body.Read(p)
		d.offset += int64(n)
		_, _ = d.sum.Write(p[:n]) // a hash never fails
		if err == nil || errors.Is(err, io.EOF) {
			return n, err
		}
		d.err = d.resume(err)
		if n > 0 {
			return n, nil
		}
	}
	return 0, d.err
}

func (d *download) Close() error { return d.body.Close() }

// resume replaces the body that broke with the rest of a new one.
func (d *download) resume(err error) error {
	for err != nil {
		if !transient(err) || !repeatable(d.request) || !d.failed.allowAnother(err) {
			return cutShort(err)
		}
		if err := d.transport.wait(d.request.Context(), d.failed.delay()); err != nil {
			return err
		}
		err = d.reopen()
	}
	return nil
}

func (d *download) reopen() error {
	_ = d.body.Close() // it has failed already
	request := d.request.Clone(d.request.Context())
	if d.etag != "" {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", d.offset))
		request.Header.Set("If-Range", d.etag)
	}
	response, err := d.transport.Next.RoundTrip(request) //nolint:bodyclose // it becomes d.body, which Close closes
	if err != nil {
		return err
	}
	d.body = response.Body
	startsAtOffset := strings.HasPrefix(response.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", d.offset))
	switch {
	case response.StatusCode == http.StatusPartialContent && startsAtOffset:
		return nil
	case response.StatusCode == http.StatusOK:
		return d.skipWhatWasRead()
	case passing(response, nil):
		return fmt.Errorf("%w, and then the server answered %s", io.ErrUnexpectedEOF, response.Status)
	}
	return fmt.Errorf("asked for the rest, the server answered %s", response.Status)
}

// skipWhatWasRead makes sure that the caller never gets the start of one file and the end of another.
func (d *download) skipWhatWasRead() error {
	sum := crc32.NewIEEE()
	skipped, err := io.Copy(sum, io.LimitReader(d.body, d.offset))
	if err != nil {
		return err
	}
	if skipped != d.offset || sum.Sum32() != d.sum.Sum32() {
		return errors.New("the file changed on the server meanwhile; run the command again")
	}
	return nil
}
