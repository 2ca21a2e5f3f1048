package registry

import (
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// perSecond is what quay.io allows one address, for each kind of request.
var perSecond = map[string]int{"blobs": 50, "manifests": 50, "tags": 5}

// pacer keeps within those limits for every registry that is not on this machine.
type pacer struct {
	next http.RoundTripper

	mu    sync.Mutex
	lanes map[lane]*rate.Limiter
	// quickest is each loopback host's best time. One that is always slow is a tunnel to somewhere else.
	quickest map[string]time.Duration
}

type lane struct{ host, kind string }

const slowestLocalAnswer = 30 * time.Millisecond

func newPacer(next http.RoundTripper) *pacer {
	return &pacer{next: next, lanes: map[lane]*rate.Limiter{}, quickest: map[string]time.Duration{}}
}

func (p *pacer) RoundTrip(request *http.Request) (*http.Response, error) {
	if limiter := p.limiterFor(lane{request.URL.Host, endpointOf(request.URL.Path)}); limiter != nil {
		if err := limiter.Wait(request.Context()); err != nil {
			return nil, err
		}
	}

	start := time.Now()
	response, err := p.next.RoundTrip(request)
	if err == nil {
		p.note(request.URL.Host, time.Since(start))
	}
	return response, err
}

// endpointOf reads from the end, since a repository may have any of those words in its name.
func endpointOf(path string) string {
	parts := strings.Split(strings.Replace(path, "/blobs/uploads/", "/blobs/", 1), "/")
	return parts[max(0, len(parts)-2)]
}

func (p *pacer) limiterFor(l lane) *rate.Limiter {
	p.mu.Lock()
	defer p.mu.Unlock()
	allowed, isLimited := perSecond[l.kind]
	isLocal := isLoopback(l.host) && p.quickest[l.host] <= slowestLocalAnswer
	if !isLimited || isLocal {
		return nil
	}

	if p.lanes[l] == nil {
		// A tenth is left for requests that overtake each other on the way.
		p.lanes[l] = rate.NewLimiter(rate.Limit(allowed)*0.9, 1)
	}
	return p.lanes[l]
}

func (p *pacer) note(host string, took time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if best, known := p.quickest[host]; !known || took < best {
		p.quickest[host] = took
	}
}
