package render

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"iter"
	"slices"
	"strings"

	"k8s.io/client-go/util/cert"
)

// KeyPair is a certificate with its private key, as PEM. Templates read the fields.
type KeyPair struct {
	Cert, Key string
	// Name is set if the settings name the certificate.
	Name string `json:",omitempty"`
}

const fakeCertificate, fakeKey = "certificate ", "key "

// FakeKeyPair is for a render that no cluster gets. It passes for sound, and never expires.
func FakeKeyPair(n int) KeyPair {
	return KeyPair{Cert: fmt.Sprint(fakeCertificate, n), Key: fmt.Sprint(fakeKey, n)}
}

func (p KeyPair) isFake() bool {
	return strings.HasPrefix(p.Cert, fakeCertificate) && (p.Key == "" || strings.HasPrefix(p.Key, fakeKey))
}

// isSound reports whether the certificate can be read, and fits the key if there is one.
func (p KeyPair) isSound() bool {
	switch {
	case p.isFake():
		return true
	case p.Key == "":
		return p.leaf() != nil
	}
	return p.check() == nil
}

func (p KeyPair) check() error {
	_, err := tls.X509KeyPair([]byte(p.Cert), []byte(p.Key))
	return err
}

// leaf gives nil if there is no certificate that can be read.
func (p KeyPair) leaf() *x509.Certificate {
	if chain := parseCertificates(p.Cert); len(chain) > 0 {
		return chain[0]
	}
	return nil
}

func (p KeyPair) isSignedBy(issuer KeyPair) bool {
	if p.isFake() || issuer.isFake() {
		return true
	}
	leaf := p.leaf()
	return leaf != nil && slices.ContainsFunc(parseCertificates(issuer.Cert), func(ca *x509.Certificate) bool {
		return ca.CheckSignature(leaf.SignatureAlgorithm, leaf.RawTBSCertificate, leaf.Signature) == nil
	})
}

func parseCertificates(text string) []*x509.Certificate {
	certificates, _ := cert.ParseCertsPEM([]byte(text))
	return certificates
}

func hasPrivateKey(text string) bool { return strings.Contains(text, "PRIVATE KEY") }

// blocksIn yields each PEM block of a text by itself, with its certificate if it is one.
func blocksIn(text string) iter.Seq2[string, *x509.Certificate] {
	return func(yield func(string, *x509.Certificate) bool) {
		for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
			certificate, _ := x509.ParseCertificate(block.Bytes)
			if !yield(string(pem.EncodeToMemory(block)), certificate) {
				return
			}
		}
	}
}

// PackagedDigests returns the DroppedDigests for a file of a chart. A certificate is known by its key, in whatever form it comes back.
func PackagedDigests(file []byte) []string {
	digests := []string{digest(string(file))}
	for _, certificate := range parseCertificates(string(file)) {
		digests = append(digests, digest(string(certificate.RawSubjectPublicKeyInfo)))
	}
	return digests
}

// withoutPackaged takes out of a text what upstream has packaged, since anyone can read the keys for that.
func (s Settings) withoutPackaged(text string) string {
	if slices.Contains(s.DroppedDigests, digest(text)) {
		return ""
	}

	var rest strings.Builder
	hasAny := false
	for block, certificate := range blocksIn(text) {
		if certificate != nil && slices.Contains(s.DroppedDigests, digest(string(certificate.RawSubjectPublicKeyInfo))) {
			hasAny = true
		} else {
			rest.WriteString(block)
		}
	}
	if !hasAny {
		return text
	}
	return rest.String()
}
