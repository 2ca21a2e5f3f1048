package registry_test

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/test/fixture"
)

const mib = 1 << 20

func noWait(context.Context, time.Duration) error { return nil }

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data) // it never fails
	return data
}

// exchange sends a request and reads the whole answer.
func exchange(transport http.RoundTripper, method, host string, body []byte) ([]byte, error) {
	request, err := http.NewRequest(method, "http://"+host, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	return io.ReadAll(response.Body)
}

// file serves data. With an ETag, it serves parts of it too.
func file(data []byte, etag string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if etag != "" {
			w.Header().Set("ETag", etag)
		}
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
	})
}

func status(code int) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) })
}

// inTurn hands each request to the next handler, and all further ones to the last.
func inTurn(handlers ...http.Handler) http.Handler {
	var served atomic.Int32
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handlers[min(int(served.Add(1)), len(handlers))-1].ServeHTTP(w, r)
	})
}

func TestBodyThatBreaksOffIsFetchedAgain(t *testing.T) {
	short, long := noise(1, 100), noise(1, 5*mib)
	cut := fixture.CutAfter
	for name, c := range map[string]struct {
		method string
		server http.Handler
		want   []byte
	}{
		"a short body that differs each time": {http.MethodGet, inTurn(cut(50, file(noise(2, 100), "")), file(short, "")), short},
		"the answer to a write":               {http.MethodPut, inTurn(cut(50, file(short, "")), file(short, "")), short},
		"in parts, none of them whole":        {http.MethodGet, cut(2*mib, file(long, `"a"`)), long},
		"from a server without ranges":        {http.MethodGet, inTurn(cut(3*mib, file(long, "")), cut(mib, file(long, "")), file(long, "")), long},
		"from a server that is busy between":  {http.MethodGet, inTurn(cut(2*mib, file(long, `"a"`)), status(http.StatusBadGateway), file(long, `"a"`)), long},
		"from a mirror with another ETag":     {http.MethodGet, inTurn(cut(2*mib, file(long, `"a"`)), file(long, `"b"`)), long},
	} {
		got, err := exchange(registry.RetryTransport{Next: http.DefaultTransport, Wait: noWait}, c.method, fixture.Serve(t, c.server), nil)
		if err != nil || !bytes.Equal(got, c.want) {
			t.Errorf("%s: got %d bytes, %v", name, len(got), err)
		}
	}
}

func TestBodyThatCannotBeCompletedIsAnError(t *testing.T) {
	long, other := noise(1, 3*mib), noise(2, 3*mib)
	cut := fixture.CutAfter
	for _, c := range []struct {
		server http.Handler
		want   string
	}{
		{cut(50, file(long, "")), "the answer was cut short"},
		{cut(2*mib, file(long, "")), "the answer was cut short"},
		{inTurn(cut(2*mib, file(long, "")), file(other, "")), "the file changed on the server"},
		{inTurn(cut(2*mib, file(long, `"a"`)), file(other, `"b"`)), "the file changed on the server"},
		{inTurn(cut(2*mib, file(long, "")), file(long[:mib], "")), "the file changed on the server"},
		{inTurn(cut(2*mib, file(long, "")), status(http.StatusForbidden)), "403 Forbidden"},
	} {
		_, err := exchange(registry.RetryTransport{Next: http.DefaultTransport, Wait: noWait}, http.MethodGet, fixture.Serve(t, c.server), nil)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestRestartIsWaitedForAndAWrongAddressIsNot(t *testing.T) {
	for downFor, wantErr := range map[time.Duration]bool{3 * time.Second: false, 7 * time.Second: false, 15 * time.Second: true} {
		server := fixture.ServeRestartable(t, file([]byte("back"), ""))
		server.StopFor(downFor)
		got, err := exchange(registry.RetryTransport{Next: http.DefaultTransport, Wait: server.Wait}, http.MethodGet, server.Host, nil)
		if (err != nil) != wantErr || (string(got) == "back") == wantErr {
			t.Errorf("down for %v: got %q, %v", downFor, got, err)
		}
	}
}
