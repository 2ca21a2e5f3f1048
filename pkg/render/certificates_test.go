package render_test

import (
	"crypto/tls"
	"crypto/x509"
	"testing"
	"time"

	"github.com/agones-operator/agones-olm/test/fixture"
)

const day = 24 * time.Hour

// served returns the sample's CA, certificate and pods' checksum, having checked that they fit together.
func (r *release) served() [3]string {
	r.t.Helper()
	ca, certificate := r.secret("lobby-tls", "ca.crt"), r.secret("lobby-tls", "tls.crt")
	pair, err := tls.X509KeyPair([]byte(certificate), []byte(r.secret("lobby-tls", "tls.key")))
	fixture.Must(r.t, err)

	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(ca))
	_, err = pair.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: "lobby." + r.name.Namespace + ".svc"})
	fixture.Must(r.t, err)
	return [3]string{ca, certificate, r.field("Deployment", "lobby-server", "spec", "template", "metadata", "annotations", "example.com/revision")}
}

func TestCertificatesLastUntilTheyMustChange(t *testing.T) {
	t.Parallel()
	r := newSample(t)
	r.settle("")
	before := r.served()
	step := func(why, spec string, want [3]bool) {
		t.Helper()
		r.settle(spec)
		after := r.served()
		if got := [3]bool{after[0] != before[0], after[1] != before[1], after[2] != before[2]}; got != want {
			t.Errorf("%s: CA, certificate and checksum changed: %v, want %v", why, got, want)
		}
		before = after
	}

	step("another value", "replicas: 9", [3]bool{})
	r.remove("lobby-tls")
	step("the served Secret is deleted", "", [3]bool{})

	// Only the certificate's name depends on the namespace, so another namespace stands for a changed address.
	r.name.Namespace = "second"
	step("another name", "", [3]bool{false, true, true})
	r.remove("sample-certificates")
	step("the state is deleted", "", [3]bool{})
	r.name.Namespace = "third"
	step("another name, with the CA's key lost", "", [3]bool{true, true, true})
	step("rotation", "operator: {rotateCertificates: now}", [3]bool{true, true, true})
}

func TestCertificatesAreRenewedInTheLastTenthWithTheirKeys(t *testing.T) {
	t.Parallel()
	for secret, r := range map[string]*release{"lobby-tls": newSample(t), "arcade-keys": newArcade(t)} {
		r.settle("")
		ca, certificate, due := r.secret(secret, "ca.crt"), r.secret(secret, "tls.crt"), r.last.RenewAt
		if left := r.last.Expiry.Sub(due); left != 365*day/10 {
			t.Errorf("%s is due %s before it expires", secret, left)
		}

		r.now = due.Add(-time.Second)
		r.apply("")
		if r.secret(secret, "ca.crt") != ca || r.secret(secret, "tls.crt") != certificate {
			t.Errorf("%s is renewed early", secret)
		}

		r.now = due
		r.apply("")
		pair, err := tls.X509KeyPair([]byte(r.secret(secret, "tls.crt")), []byte(r.secret(secret, "tls.key")))
		fixture.Must(t, err)
		oldRoots := x509.NewCertPool()
		oldRoots.AppendCertsFromPEM([]byte(ca))
		_, err = pair.Leaf.Verify(x509.VerifyOptions{Roots: oldRoots})
		if r.secret(secret, "ca.crt") == ca || r.secret(secret, "tls.crt") == certificate || err != nil {
			t.Errorf("%s is not renewed, or the old CA does not accept it: %v", secret, err)
		}
	}
}

func TestCertificateWithoutALifeIsNotRenewed(t *testing.T) {
	t.Parallel()
	r := newSmall(t, `{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {ca: {{ (genCA "ca" 0).Cert | b64enc }} }}`)
	r.now = time.Now().Add(day)
	r.settle("")
	if !r.last.RenewAt.IsZero() {
		t.Errorf("it is due at %s", r.last.RenewAt)
	}
}

func TestACAFromTheValuesSigns(t *testing.T) {
	t.Parallel()
	r := newSmall(t, `{{ $made := genCA "ca" 9 }}{{ $ca := buildCustomCert (b64enc $made.Cert) (b64enc $made.Key) }}
{{ $leaf := genSignedCert "leaf" (list "10.0.0.1") nil 9 $ca }}
{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {crt: {{ b64enc $leaf.Cert }}, key: {{ b64enc $leaf.Key }} }}`)
	r.settle("")

	pair, err := tls.X509KeyPair([]byte(r.secret("s", "crt")), []byte(r.secret("s", "key")))
	fixture.Must(t, err)
	if pair.Leaf.Issuer.CommonName != "ca" || pair.Leaf.VerifyHostname("10.0.0.1") != nil {
		t.Errorf("it is from %s, for %v", pair.Leaf.Issuer, pair.Leaf.IPAddresses)
	}
}
