package registry

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// guard keeps credentials off plain HTTP, and notes each one that is sent so that errors can be cleaned of it.
type guard struct {
	next    http.RoundTripper
	mu      sync.Mutex
	secrets []string
}

func (g *guard) RoundTrip(request *http.Request) (*http.Response, error) {
	// go-containerregistry falls back on plain HTTP for private addresses too.
	if request.URL.Scheme == "http" && !isLoopback(request.URL.Host) {
		return nil, fmt.Errorf("%s does not speak HTTPS, and only loopback registries may use plain HTTP", request.URL.Host)
	}
	g.noteSecrets(request)
	if request.Body == nil || request.GetBody == nil {
		return g.next.RoundTrip(request)
	}

	// After it renews an expired token, go-containerregistry sends the request again with a body that is used up.
	_ = request.Body.Close() // it may be closed already
	rewound, err := Rewound(request)
	if err != nil {
		return nil, err
	}
	return g.next.RoundTrip(rewound)
}

func (g *guard) noteSecrets(request *http.Request) {
	_, token, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	_, password, _ := request.BasicAuth()

	g.mu.Lock()
	defer g.mu.Unlock()
	for _, secret := range []string{token, password} {
		if !slices.Contains(g.secrets, secret) {
			g.secrets = append(g.secrets, secret)
		}
	}
}

// Upload and storage URLs carry signatures in their query, and a token server's odd answer may hold the token.
var (
	urlQuery    = regexp.MustCompile(`(https?://[^\s"?]+)\?[^\s"]*`)
	tokenAnswer = regexp.MustCompile(`(?s)(no token in bearer response).*`)
)

func (g *guard) redact(text string) string {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, secret := range g.secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "REDACTED")
		}
	}
	text = urlQuery.ReplaceAllString(text, "$1")
	return tokenAnswer.ReplaceAllString(text, "$1")
}

func isLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || net.ParseIP(host).IsLoopback()
}

// withContext gives a context to library calls that take none.
type withContext struct {
	ctx  context.Context
	next http.RoundTripper
}

func (w withContext) RoundTrip(request *http.Request) (*http.Response, error) {
	return w.next.RoundTrip(request.WithContext(w.ctx))
}
