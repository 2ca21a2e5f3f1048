package registry_test

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/test/fixture"
)

// These tests run on synctest's clock, over connections in memory, so hours pass at once and load changes nothing.

// pipes is a listener whose connections are made by dial.
type pipes chan net.Conn

func (p pipes) Accept() (net.Conn, error) {
	conn, open := <-p
	if !open {
		return nil, net.ErrClosed
	}
	return conn, nil
}

func (p pipes) Close() error { close(p); return nil }
func (pipes) Addr() net.Addr { return &net.TCPAddr{} }

func (p pipes) dial(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	p <- server
	return client, nil
}

// pacedTo returns a transport whose every request reaches the handler.
func pacedTo(t *testing.T, handler http.HandlerFunc) http.RoundTripper {
	listener := make(pipes)
	server := &http.Server{Handler: handler}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() {
		fixture.Must(t, server.Close())
		time.Sleep(time.Hour) // lets the handlers notice
	})
	return registry.Retrying(&http.Transport{DialContext: listener.dial})
}

// drip copies size bytes every ten seconds, until either side ends.
func drip(to io.Writer, from io.Reader, size int64) {
	for {
		if _, err := io.CopyN(to, from, size); err != nil {
			return
		}
		time.Sleep(10 * time.Second)
	}
}

type flushing struct{ http.ResponseWriter }

func (f flushing) Write(p []byte) (int, error) {
	n, err := f.ResponseWriter.Write(p)
	if err != nil {
		return n, err
	}
	return n, http.NewResponseController(f.ResponseWriter).Flush()
}

func TestTrickleMeetsADeadline(t *testing.T) {
	data := noise(1, 3*mib)
	for name, c := range map[string]struct {
		upload []byte
		server http.HandlerFunc
	}{
		"silence": {nil, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }},
		"headers": {nil, func(w http.ResponseWriter, _ *http.Request) {
			conn, _, _ := http.NewResponseController(w).Hijack()
			drip(conn, strings.NewReader("HTTP/1.1 200 OK\r\nLong: "+strings.Repeat("a", mib)), 1)
		}},
		"body": {nil, func(w http.ResponseWriter, _ *http.Request) { drip(flushing{w}, bytes.NewReader(data), 1) }},
		"the end of a long body": {nil, func(w http.ResponseWriter, _ *http.Request) {
			_, _ = w.Write(data[:2*mib])
			drip(flushing{w}, bytes.NewReader(data[2*mib:]), 1)
		}},
		"upload": {data, func(w http.ResponseWriter, _ *http.Request) {
			conn, _, _ := http.NewResponseController(w).Hijack()
			drip(io.Discard, conn, 1)
		}},
	} {
		synctest.Test(t, func(t *testing.T) {
			var tries atomic.Int32
			transport := pacedTo(t, func(w http.ResponseWriter, r *http.Request) {
				tries.Add(1)
				c.server(w, r)
			})
			_, err := exchange(transport, http.MethodGet, "server.invalid", c.upload)
			const want = "the transfer made no progress: less than 64 KiB moved to or from server.invalid in 2m0s"
			if err == nil || err.Error() != want || tries.Load() != 2 {
				t.Errorf("%s: after %d tries, got %v", name, tries.Load(), err)
			}
		})
	}
}

func TestSlowLinkTakesAsLongAsItNeeds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		transport := pacedTo(t, func(w http.ResponseWriter, r *http.Request) {
			var received bytes.Buffer
			drip(&received, r.Body, 20<<10)
			drip(flushing{w}, &received, 20<<10)
		})
		data := noise(1, 3*mib)
		got, err := exchange(transport, http.MethodPut, "server.invalid", data)
		if err != nil || !bytes.Equal(got, data) {
			t.Errorf("got %d bytes, %v", len(got), err)
		}
	})
}

func TestBusyReaderIsNoStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		data := noise(1, 3*mib)
		client := http.Client{Transport: pacedTo(t, inTurn(file(data, ""), status(http.StatusGone)).ServeHTTP)}
		response, err := client.Get("http://server.invalid")
		fixture.Must(t, err)
		var got bytes.Buffer
		drip(&got, response.Body, 1<<10)
		fixture.Must(t, response.Body.Close())
		if !slices.Equal(got.Bytes(), data) {
			t.Errorf("got %d bytes", got.Len())
		}
	})
}
