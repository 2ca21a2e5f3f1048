package apply

import (
	"context"
	"crypto"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"slices"
	"testing"
	"time"

	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/test/fixture"
)

func newKey(t *testing.T) crypto.Signer {
	_, key, err := ed25519.GenerateKey(rand.Reader)
	fixture.Must(t, err)
	return key
}

func newCA(t *testing.T, name string, key crypto.Signer) *x509.Certificate {
	ca, err := cert.NewSelfSignedCACert(cert.Config{CommonName: name}, key)
	fixture.Must(t, err)
	return ca
}

func apiService(t *testing.T, annotations string, trusted ...*x509.Certificate) *Object {
	text, err := cert.EncodeCertificates(trusted...)
	fixture.Must(t, err)

	const form = "{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {annotations: {%s}}, spec: {caBundle: %q}}"
	parsed := &Object{}
	fixture.Must(t, yaml.Unmarshal(fmt.Appendf(nil, form, annotations, base64.StdEncoding.EncodeToString(text)), parsed))
	return parsed
}

func TestCarry(t *testing.T) {
	key := newKey(t)
	old, renewed, rotated := newCA(t, "old", key), newCA(t, "renewed", key), newCA(t, "rotated", newKey(t))
	live := apiService(t, "", old)

	for name, c := range map[string]struct {
		desired *Object
		overlap bool
		now     time.Time
		want    []string
	}{
		"during an overlap":           {apiService(t, "", rotated), true, old.NotBefore, []string{"rotated", "old"}},
		"with no grace":               {apiService(t, "agones-olm/grace: none", rotated), true, old.NotBefore, []string{"rotated"}},
		"after it":                    {apiService(t, "", rotated), false, old.NotBefore, []string{"rotated"}},
		"a renewed CA's predecessor":  {apiService(t, "", renewed), false, old.NotBefore, []string{"renewed", "old"}},
		"once that has expired":       {apiService(t, "", renewed), false, old.NotAfter, []string{"renewed"}},
		"the chart gives no bundle":   {apiService(t, ""), false, old.NotBefore, []string{"old"}},
		"cert-manager injects it":     {apiService(t, "cert-manager.io/inject-ca-from: a/b", rotated), false, old.NotBefore, []string{"old"}},
		"OpenShift's CA injects it":   {apiService(t, "service.beta.openshift.io/inject-cabundle: 'true'", rotated), false, old.NotBefore, []string{"old"}},
		"nothing is added a new time": {apiService(t, "", old), true, old.NotBefore, []string{"old"}},
	} {
		t.Run(name, func(t *testing.T) {
			next := c.desired.DeepCopy()
			carryTrust(live, c.desired, next, c.overlap, c.now)

			var got []string
			for _, trusted := range bundlesOf(next)[""].certificates() {
				got = append(got, trusted.Subject.CommonName)
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("it trusts %v, want %v", got, c.want)
			}
		})
	}
}

func TestWhenAnOverlapBegins(t *testing.T) {
	old, next := newCA(t, "old", newKey(t)), newCA(t, "next", newKey(t))
	const running, none = "agones-olm/grace: '2030-01-01T00:00:00Z'", "agones-olm/grace: none"

	for name, c := range map[string]struct {
		live, desired *Object
		begins        bool
	}{
		"a new CA":               {apiService(t, "", old), apiService(t, "", next), true},
		"a new CA with no grace": {apiService(t, "", old), apiService(t, none, next), false},
		"a grace goes on":        {apiService(t, running, next, old), apiService(t, running, next, old), false},
		"a grace ends":           {apiService(t, running, next, old), apiService(t, "", next), true},
		"a grace is cut short":   {apiService(t, running, next, old), apiService(t, none, next), false},
		"it has begun already":   {apiService(t, running+", "+overlapAnnotation+": ''", next, old), apiService(t, "", next), false},
	} {
		var cluster updates
		begun, err := WidenTrust(t.Context(), &cluster, c.live, c.desired)
		fixture.Must(t, err)
		isNoted := cluster.last != nil && HasOldCA(cluster.last)
		if begun != c.begins || begun != isNoted {
			t.Errorf("%s: it has begun: %t, and written %v", name, begun, cluster.last)
		}
	}
}

// updates is a cluster that takes only updates.
type updates struct {
	client.Client
	last *Object
}

func (u *updates) Update(_ context.Context, o client.Object, _ ...client.UpdateOption) error {
	u.last = o.(*Object)
	return nil
}

func TestServingSecretIsNoBundle(t *testing.T) {
	certificate, key, err := cert.GenerateSelfSignedCertKey("lobby", nil, nil)
	fixture.Must(t, err)
	data := map[string]any{"tls.crt": base64.StdEncoding.EncodeToString(certificate)}
	secret := &Object{Object: map[string]any{"apiVersion": "v1", "kind": "Secret", "data": data}}
	if len(renderedBundles(secret)) != 1 {
		t.Error("a certificate alone is not taken for a bundle")
	}

	data["tls.key"] = base64.StdEncoding.EncodeToString(key)
	if len(renderedBundles(secret)) != 0 {
		t.Error("a certificate beside its key is taken for a bundle")
	}
}
