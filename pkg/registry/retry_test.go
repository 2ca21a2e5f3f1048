package registry_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func TestWaits(t *testing.T) {
	for _, c := range []struct {
		status     int
		retryAfter string
		waits      int
		last       time.Duration
	}{
		{http.StatusNotFound, "", 0, 0},
		{http.StatusBadGateway, "", 7, 16 * time.Second},
		{http.StatusTooManyRequests, "90", 7, 90 * time.Second},
		{http.StatusTooManyRequests, "999999", 7, 2 * time.Minute},
		{http.StatusServiceUnavailable, "Mon, 01 Jan 2001 00:01:00 GMT", 7, time.Minute},
	} {
		host := fixture.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if body, _ := io.ReadAll(r.Body); string(body) != "again" {
				t.Errorf("the body is %q", body)
			}
			w.Header().Set("Date", "Mon, 01 Jan 2001 00:00:00 GMT")
			w.Header().Set("Retry-After", c.retryAfter)
			w.WriteHeader(c.status)
		}))
		var waits int
		var last time.Duration
		client := http.Client{Transport: registry.RetryTransport{Next: http.DefaultTransport, Wait: func(_ context.Context, delay time.Duration) error {
			waits, last = waits+1, delay
			return nil
		}}}
		response, err := client.Post("http://"+host, "", strings.NewReader("again"))
		fixture.Must(t, err)
		fixture.Must(t, response.Body.Close())
		if response.StatusCode != c.status || waits != c.waits || last < c.last || last > c.last*5/4 {
			t.Errorf("%+v: %d waits, the last %v", c, waits, last)
		}
	}
}
