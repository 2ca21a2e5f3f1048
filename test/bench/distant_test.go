//go:build real

package bench

import (
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/agones-operator/agones-olm/test/fixture"
)

// distant delays each request to a registry as quay.io does, and notes when it came.
type distant struct {
	host string

	mu       sync.Mutex
	arrivals []arrival
}

type arrival struct {
	path string
	at   time.Time
}

func newDistant(t *testing.T, registry string) *distant {
	d := &distant{}
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: registry})
	d.host = fixture.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		d.mu.Lock()
		d.arrivals = append(d.arrivals, arrival{r.URL.Path, time.Now()})
		d.mu.Unlock()

		time.Sleep(50 * time.Millisecond)
		proxy.ServeHTTP(w, r)
	}))
	return d
}

func (d *distant) requests() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.arrivals)
}

// busiestSecond counts the requests for blobs, manifests or tags.
func (d *distant) busiestSecond(kind string) int {
	d.mu.Lock()
	defer d.mu.Unlock()
	ofKind := slices.DeleteFunc(slices.Clone(d.arrivals), func(a arrival) bool { return !strings.Contains(a.path, "/"+kind+"/") })

	most, first := 0, 0
	for last, a := range ofKind {
		for a.at.Sub(ofKind[first].at) >= time.Second {
			first++
		}
		most = max(most, last-first+1)
	}
	return most
}
