package render

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"slices"
	"testing"
	"time"

	"k8s.io/client-go/util/cert"

	"github.com/agones-operator/agones-olm/test/fixture"
)

var issued = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

const day = 24 * time.Hour

func certificateFor(t *testing.T, life time.Duration) string {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	fixture.Must(t, err)
	template := &x509.Certificate{NotBefore: issued, NotAfter: issued.Add(life)}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	fixture.Must(t, err)

	text, err := cert.EncodeCertificates(&x509.Certificate{Raw: signed})
	fixture.Must(t, err)
	return base64.StdEncoding.EncodeToString(text)
}

func TestRenewalInTheLastTenth(t *testing.T) {
	kept := map[string]any{"data": map[string]any{
		"ca.crt": certificateFor(t, 100*day), "server.crt": certificateFor(t, 10*day), "damaged.crt": "eA==", "ca.key": "eA==",
	}}

	for _, c := range []struct {
		age  time.Duration
		due  []string
		next time.Time
	}{
		{9*day - time.Second, nil, issued.Add(9 * day)},
		{9 * day, []string{"server"}, issued.Add(90 * day)},
		{200 * day, []string{"ca", "server"}, time.Time{}},
	} {
		plan := planRenewal(kept, issued.Add(c.age))
		if !slices.Equal(plan.due, c.due) || !plan.next.Equal(c.next) || !plan.expiry.Equal(issued.Add(10*day)) {
			t.Errorf("after %s: got %+v, want %v due and the next at %s", c.age, plan, c.due, c.next)
		}
	}
}

func TestCertificateWithoutALifeIsNotRenewed(t *testing.T) {
	kept := map[string]any{"data": map[string]any{"server.crt": certificateFor(t, 0)}}
	if plan := planRenewal(kept, issued.Add(day)); len(plan.due) > 0 {
		t.Errorf("%v would be renewed without end", plan.due)
	}
}
