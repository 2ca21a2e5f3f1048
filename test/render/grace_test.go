//go:build real

package render

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/render"
	"github.com/agones-operator/agones-olm/test/fixture"
)

const (
	day     = 24 * time.Hour
	address = "192.0.2.7"
)

func (a *agones) secret(name string) render.State {
	return render.StateOf(a.find("Secret", name).Object)
}

func (a *agones) pair(secret string) []tls.Certificate {
	pair, err := tls.X509KeyPair([]byte(a.secret(secret)["tls.crt"]), []byte(a.secret(secret)["tls.key"]))
	fixture.Must(a.t, err)
	return []tls.Certificate{pair}
}

// matchmaker copies the Secrets as they are now.
func (a *agones) matchmaker() *tls.Config {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(a.secret("allocator-tls-ca")["tls-ca.crt"]))
	own := a.pair("allocator-client.default")
	return &tls.Config{
		ServerName: address, RootCAs: roots,
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &own[0], nil },
	}
}

// handshake has a client meet a server that reads the Secrets as Agones's allocator does.
func (a *agones) handshake(client *tls.Config) error {
	trusted := x509.NewCertPool()
	for key, text := range a.secret("allocator-client-ca") {
		if strings.HasSuffix(key, ".crt") {
			trusted.AppendCertsFromPEM([]byte(text))
		}
	}
	server := &tls.Config{Certificates: a.pair("allocator-tls"), ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: trusted}

	listener, err := tls.Listen("tcp", "127.0.0.1:0", server)
	fixture.Must(a.t, err)
	defer func() { _ = listener.Close() }()
	verdict := make(chan error, 1)
	go func() {
		conn, err := listener.Accept()
		if err == nil {
			err = cmp.Or(conn.(*tls.Conn).Handshake(), conn.Close())
		}
		verdict <- err
	}()

	conn, err := net.Dial("tcp", listener.Addr().String())
	fixture.Must(a.t, err)
	defer func() { _ = conn.Close() }()
	_, err = io.ReadAll(tls.Client(conn, client))
	return cmp.Or(err, <-verdict)
}

func (a *agones) expectClients(when string, working []*tls.Config, refused ...*tls.Config) {
	a.t.Helper()
	for i, client := range append(working, a.matchmaker()) {
		if err := a.handshake(client); err != nil {
			a.t.Errorf("%s, client %d fails: %v", when, i, err)
		}
	}

	for i, client := range refused {
		// Whoever has stolen a key does not care who the server is.
		thief := client.Clone()
		thief.InsecureSkipVerify = true
		if a.handshake(client) == nil || a.handshake(thief) == nil {
			a.t.Errorf("%s, old client %d still gets in", when, i)
		}
	}
}

func (a *agones) expectGrace(want time.Duration) {
	a.t.Helper()
	ends := a.last.GraceEnds
	if want == 0 && ends.IsZero() {
		return
	}
	if left := ends.Sub(time.Now().Add(a.later)); left.Round(time.Hour) != want || !a.last.RenewAt.Equal(ends) {
		a.t.Errorf("the grace ends in %s, want %s; the next render is at %s", left, want, a.last.RenewAt)
	}
}

func rotated(text string) config.Values {
	return with("agones.allocator.service.loadBalancerIP", address).With("operator.rotateCertificates", text)
}

func TestOldClientsWorkUntilTheirGraceEnds(t *testing.T) {
	t.Parallel()
	a := newAgones(t, newest)
	a.apply(rotated(""))
	a.expectGrace(0)
	first := a.matchmaker()

	a.apply(rotated("one"))
	a.expectGrace(7 * day)
	a.expectClients("after a rotation", []*tls.Config{first})
	a.expectSettled(rotated("one"))
	second := a.matchmaker()

	a.later = 5 * day
	a.apply(rotated("two"))
	a.expectGrace(2 * day)
	a.expectClients("after another", []*tls.Config{first, second})
	third, pods := a.matchmaker(), a.find("Deployment", "agones-allocator")

	a.later = 7 * day
	a.apply(rotated("two"))
	a.expectGrace(5 * day)
	a.expectClients("when the first grace has ended", []*tls.Config{second, third}, first)
	if a.find("Deployment", "agones-allocator").Document == pods.Document {
		t.Error("the pods do not roll, so open connections last")
	}

	a.later = 12 * day
	a.apply(rotated("two"))
	a.expectGrace(0)
	a.expectClients("when both have ended", []*tls.Config{third}, first, second)
	a.expectSettled(rotated("two"))
}

func TestALeakedKeyIsEndedAtOnce(t *testing.T) {
	t.Parallel()
	a := newAgones(t, newest)
	a.apply(rotated(""))
	leaked := a.matchmaker()
	a.apply(rotated("one").With("operator.rotationGrace", "0s"))
	a.expectClients("with no grace", nil, leaked)

	leaked = a.matchmaker()
	a.apply(rotated("two").With("operator.rotationGrace", "48h"))
	a.expectGrace(2 * day)
	fresh := a.matchmaker()
	a.apply(rotated("two").With("operator.rotationGrace", "0s"))
	a.expectClients("when the grace is cut short", []*tls.Config{fresh}, leaked)

	a.apply(rotated("two"))
	a.expectGrace(0)
	a.expectClients("when the default is back", []*tls.Config{fresh}, leaked)
	a.expectRefusal(with("operator.rotationGrace", "a week"), "must be a time such as")
}

func TestTheGraceNeedsNoKeyOfTheOldCA(t *testing.T) {
	t.Parallel()
	for _, v := range []string{"1.19.0", newest} {
		a := newAgones(t, v)
		a.apply(rotated(""))
		old := a.matchmaker()

		a.last = nil // as in a takeover from Helm
		a.apply(rotated(""))
		if a.last.State["allocator-ca.key"] != "" {
			t.Fatal("the CA's key is there, so this shows nothing")
		}
		a.apply(rotated("one"))
		a.expectClients(v, []*tls.Config{old})
	}
}
