//go:build real

package render

import (
	"encoding/base64"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/test/fixture"
)

const packagedCA = "certs/allocator/client-ca/ca.crt"

func (a *agones) edit(secret, key, text string) {
	fixture.Must(a.t, unstructured.SetNestedField(a.find("Secret", secret).Object, base64.StdEncoding.EncodeToString([]byte(text)), "data", key))
}

func (a *agones) expectSettled(values config.Values) {
	a.t.Helper()
	manifest := func() string {
		text, _, err := a.last.Manifest("agones")
		fixture.Must(a.t, err)
		return text
	}
	before := manifest()
	a.apply(values)
	if diff := cmp.Diff(before, manifest()); diff != "" {
		a.t.Errorf("the next render differs:\n%.2000s", diff)
	}
}

func given(certificate, key string) config.Values {
	return with("agones.allocator", map[string]any{
		"generateTLS": false, "tlsCert": certificate, "tlsKey": key, "clientCAs": map[string]any{"studio.crt": certificate},
	})
}

func TestThePackagedCAIsNeverTrusted(t *testing.T) {
	t.Parallel()
	a := newAgones(t, newest)
	public := string(a.upstream[packagedCA])
	own, key := fixture.Certificate(t, time.Now().Add(day))

	a.apply(nil)
	a.edit("allocator-client-ca", "ca.crt", public)
	a.edit("allocator-client-ca", "windows.crt", strings.ReplaceAll(public, "\n", "\r\n"))
	a.edit("allocator-client-ca", "both.crt", public+own)
	for range 2 {
		a.apply(nil)
		if trusted := a.secret("allocator-client-ca"); trusted["ca.crt"]+trusted["windows.crt"] != "" || trusted["both.crt"] != own {
			t.Errorf("it has %v", trusted)
		}
	}
	if keys := len(a.secret("allocator-client-ca")); keys != 3 {
		t.Errorf("it has %d keys", keys)
	}

	a.expectRefusal(given(own, key).With("agones.allocator.clientCAs", map[string]any{"a.crt": own + public}), "a.crt in the Secret allocator-client-ca")
}

func TestGivenCertificates(t *testing.T) {
	t.Parallel()
	a := newAgones(t, newest)
	end := time.Now().Add(30 * day).Truncate(time.Second)
	certificate, key := fixture.Certificate(t, end)
	a.apply(given(certificate, key))
	if !a.last.Expiry.Equal(end) || !a.last.RenewAt.Equal(end) {
		t.Errorf("the expiry is %s and the next render %s, want %s", a.last.Expiry, a.last.RenewAt, end)
	}

	_, otherKey := fixture.Certificate(t, end)
	a.expectRefusal(given(certificate, otherKey), "tls.crt in the Secret allocator-tls and its key are not a pair")
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	a.expectRefusal(given(encode(certificate), encode(key)), "not a pair in PEM")

	a.later = 30 * day
	a.expectRefusal(given(certificate, key), "tls.crt in the Secret allocator-tls is a certificate that expired on")
	a.expectRefusal(with("agones.controller", map[string]any{"generateTLS": false, "tlsCert": certificate, "tlsKey": key}), "server.crt in the Secret agones-cert")

	a.apply(given(certificate, key).With("agones.allocator.install", false))
	if a.last.Expiry.Before(end.AddDate(9, 0, 0)) {
		t.Errorf("a certificate that nothing serves sets the expiry to %s", a.last.Expiry)
	}
}

func TestUnusedCertificatesHaveNoExpiry(t *testing.T) {
	t.Parallel()
	a := newAgones(t, newest)
	for _, profile := range a.cfg.Profiles {
		a.apply(profile.Values)
		if usesNone := profile.Name == "cert-manager"; a.last.Expiry.IsZero() != usesNone {
			t.Errorf("%s: the expiry is %s", profile.Name, a.last.Expiry)
		}
	}
}
