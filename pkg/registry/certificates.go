package registry

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"os"
	"path/filepath"

	"go.podman.io/image/v5/pkg/tlsclientconfig"

	"github.com/agones-operator/agones-olm/pkg/memo"
)

// WithCertificates returns a transport that also trusts, for each host, what the first of the folders DIR/HOST[:PORT]
// holds: CAs as *.crt, and a client's certificate as NAME.cert with NAME.key. That is containers-certs.d(5).
func WithCertificates(base *http.Transport, dirs []string) http.RoundTripper {
	return &perHost{base: base, dirs: dirs}
}

type perHost struct {
	base       *http.Transport
	dirs       []string
	transports memo.Once[string, *http.Transport]
}

func (p *perHost) RoundTrip(request *http.Request) (*http.Response, error) {
	host := request.URL.Host
	transport, err := p.transports.Do(host, func() (*http.Transport, error) { return p.transportFor(host) })
	if err != nil {
		return nil, err
	}
	return transport.RoundTrip(request)
}

func (p *perHost) transportFor(host string) (*http.Transport, error) {
	for _, dir := range p.dirs {
		folder := filepath.Join(dir, host)
		if _, err := os.Stat(folder); err != nil {
			continue
		}

		own := p.base.Clone()
		own.TLSClientConfig = &tls.Config{}
		if err := tlsclientconfig.SetupCertificates(folder, own.TLSClientConfig); err != nil {
			return nil, fmt.Errorf("reading the certificates in %s: %w", folder, err)
		}
		return own, nil
	}
	return p.base, nil
}
