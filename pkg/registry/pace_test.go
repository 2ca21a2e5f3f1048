package registry

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"
)

// answering takes so long over each request, and sends nothing.
type answering time.Duration

func (a answering) RoundTrip(*http.Request) (*http.Response, error) {
	time.Sleep(time.Duration(a))
	return &http.Response{Body: http.NoBody}, nil
}

func TestOnlyRemoteRegistriesArePaced(t *testing.T) {
	for _, c := range []struct {
		url   string
		delay time.Duration
		want  int
	}{
		{"https://registry.example.com/v2/org/tags/manifests/v1", time.Millisecond, 46},
		{"https://registry.example.com/v2/org/repo/blobs/uploads/", time.Millisecond, 46},
		{"https://registry.example.com/v2/org/repo/tags/list", time.Millisecond, 6},
		{"https://registry.example.com/token", time.Millisecond, 1000},
		{"http://127.0.0.1:5000/v2/org/repo/tags/list", time.Millisecond, 1000},
		{"http://127.0.0.1:5000/v2/org/repo/tags/list", 50 * time.Millisecond, 7},
	} {
		// The clock in here is not the machine's.
		synctest.Test(t, func(t *testing.T) {
			paced := newPacer(answering(c.delay))
			started := 0
			for start := time.Now(); time.Since(start) < time.Second; started++ {
				response, err := paced.RoundTrip(httptest.NewRequestWithContext(t.Context(), http.MethodGet, c.url, nil))
				if err != nil {
					t.Fatal(err)
				}
				_ = response.Body.Close()
			}
			if started != c.want {
				t.Errorf("%s, at %s: %d requests began in a second, want %d", c.url, c.delay, started, c.want)
			}
		})
	}
}
