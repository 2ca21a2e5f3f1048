package apply

import (
	"crypto/x509"
	"maps"
	"slices"
)

// CertificatesOf returns the certificates in a Secret, a webhook configuration or an APIService, each once.
func CertificatesOf(o *Object) []*x509.Certificate {
	distinct := map[string]*x509.Certificate{}
	for _, b := range bundlesOf(o) {
		for _, certificate := range b.certificates() {
			distinct[string(certificate.Raw)] = certificate
		}
	}

	var certificates []*x509.Certificate
	for _, raw := range slices.Sorted(maps.Keys(distinct)) {
		certificates = append(certificates, distinct[raw])
	}
	return certificates
}

// SameCertificates reports whether two forms of an object show and trust the same.
func SameCertificates(a, b *Object) bool {
	return slices.EqualFunc(CertificatesOf(a), CertificatesOf(b), (*x509.Certificate).Equal)
}
