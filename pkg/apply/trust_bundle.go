package apply

import (
	"bytes"
	"crypto/x509"
	"encoding/base64"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/cert"

	"github.com/agones-operator/agones-olm/pkg/render"
)

// A bundle is a list of trusted certificates: the caBundle of a webhook or an APIService, or a key of a Secret that
// holds nothing but certificates. When a revision brings a new CA, WidenTrust adds it beside the old before any pod can
// show it. That overlap lasts until the last old pod has gone.

const caBundleKey = "caBundle"

// bundle is a place in an object, which holds PEM in base64.
type bundle struct {
	parent map[string]any
	key    string
}

func (b bundle) text() string {
	text, _ := b.parent[b.key].(string)
	return text
}

func (b bundle) pem() []byte {
	decoded, _ := base64.StdEncoding.DecodeString(b.text())
	return decoded
}

func (b bundle) certificates() []*x509.Certificate {
	certificates, _ := cert.ParseCertsPEM(b.pem())
	return certificates
}

// lacks returns the certificates of other that b does not have.
func (b bundle) lacks(other bundle) []*x509.Certificate {
	held := b.certificates()
	return slices.DeleteFunc(other.certificates(), func(c *x509.Certificate) bool { return slices.ContainsFunc(held, c.Equal) })
}

func (b bundle) add(certificates []*x509.Certificate) {
	if len(certificates) == 0 {
		return
	}
	added, _ := cert.EncodeCertificates(certificates...) // it writes to memory
	joined := slices.Concat(bytes.TrimRight(b.pem(), "\n"), []byte("\n"), added)
	b.parent[b.key] = base64.StdEncoding.EncodeToString(joined)
}

// renews reports whether b has a certificate for the key of old.
func (b bundle) renews(old *x509.Certificate) bool {
	return slices.ContainsFunc(b.certificates(), func(c *x509.Certificate) bool {
		return bytes.Equal(c.RawSubjectPublicKeyInfo, old.RawSubjectPublicKeyInfo)
	})
}

// bundlesOf finds an object's bundles, by the name of their webhook or key. A caBundle may be absent from its place.
func bundlesOf(o *Object) map[string]bundle {
	bundles := map[string]bundle{}
	switch o.GroupVersionKind().GroupKind().String() {
	case "APIService.apiregistration.k8s.io":
		if spec := child(o.Object, "spec"); spec != nil {
			bundles[""] = bundle{spec, caBundleKey}
		}
	case "ValidatingWebhookConfiguration.admissionregistration.k8s.io", "MutatingWebhookConfiguration.admissionregistration.k8s.io":
		webhooks, _ := o.Object["webhooks"].([]any)
		for _, webhook := range webhooks {
			fields, _ := webhook.(map[string]any)
			name, _ := fields["name"].(string)
			if clientConfig := child(fields, "clientConfig"); clientConfig != nil {
				bundles[name] = bundle{clientConfig, caBundleKey}
			}
		}
	case "Secret":
		data := child(o.Object, "data")
		for key := range data {
			bundles[key] = bundle{data, key}
		}
	}
	return bundles
}

func child(parent map[string]any, key string) map[string]any {
	fields, _ := parent[key].(map[string]any)
	return fields
}

// renderedBundles finds the bundles that the chart decides.
func renderedBundles(desired *Object) map[string]bundle {
	bundles := bundlesOf(desired)
	for name, b := range bundles {
		// Beside a private key, a certificate is somebody's own, and not a list of whom to trust.
		if bytes.Contains(b.pem(), []byte("PRIVATE KEY")) {
			return nil
		}
		if len(b.certificates()) == 0 || isInjected(desired, b) {
			delete(bundles, name)
		}
	}
	return bundles
}

// isInjected reports whether a rendered caBundle is another controller's to fill.
func isInjected(desired *Object, b bundle) bool {
	if b.key != caBundleKey {
		return false
	}
	for annotation := range desired.GetAnnotations() {
		if strings.HasPrefix(annotation, "cert-manager.io/inject-") || annotation == "service.beta.openshift.io/inject-cabundle" {
			return true
		}
	}
	return b.text() == ""
}

// carryTrust puts into next, which is live merged with desired, the trust that live must not lose: an injected bundle, the
// old CAs of an overlap that goes on, and a renewed certificate's predecessor, which others may hold until it expires.
func carryTrust(live, desired, next *Object, overlap bool, now time.Time) {
	overlap = overlap && graceOf(desired) != render.NoGrace
	held, coming := bundlesOf(live), bundlesOf(next)
	for name, b := range bundlesOf(desired) {
		if isInjected(desired, b) && held[name].text() != "" {
			coming[name].parent[caBundleKey] = held[name].text()
		}
	}

	for name, b := range renderedBundles(desired) {
		coming[name].add(slices.DeleteFunc(b.lacks(held[name]), func(old *x509.Certificate) bool {
			stillValid := b.renews(old) && now.Before(old.NotAfter)
			return !overlap && !stillValid
		}))
	}
	if !overlap {
		unstructured.RemoveNestedField(next.Object, "metadata", "annotations", overlapAnnotation)
	}
}
