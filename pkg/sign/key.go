// Package sign writes and checks an image's signature, SBOM and provenance, with a key pair of cosign's.
package sign

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"github.com/secure-systems-lab/go-securesystemslib/encrypted"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const publicBlock = "PUBLIC KEY"

// ErrPassword says that a private key could not be decrypted.
var ErrPassword = errors.New("the password does not open the key")

var errAlgorithm = errors.New("the key is not ECDSA P-256, which is what \"cosign generate-key-pair\" makes")

// PublicKey checks claims.
type PublicKey struct {
	key *ecdsa.PublicKey
	der []byte
}

// Key makes claims.
type Key struct {
	*PublicKey
	private *ecdsa.PrivateKey
}

// ParsePublicKey reads cosign.pub.
func ParsePublicKey(text []byte) (*PublicKey, error) {
	block, err := decodePEM(text)
	if err != nil {
		return nil, err
	}
	if block.Type != publicBlock {
		return nil, fmt.Errorf("its PEM block is %q; give the public key, cosign.pub", block.Type)
	}

	parsed, err := x509.ParsePKIXPublicKey(block.Bytes)
	if err != nil {
		return nil, fmt.Errorf("the key is damaged: %w", err)
	}
	return newPublicKey(parsed)
}

func newPublicKey(parsed crypto.PublicKey) (*PublicKey, error) {
	key, isECDSA := parsed.(*ecdsa.PublicKey)
	if !isECDSA || key.Curve != elliptic.P256() {
		return nil, errAlgorithm
	}
	der, err := x509.MarshalPKIXPublicKey(key)
	return &PublicKey{key: key, der: der}, err
}

// ParseKey reads cosign.key.
func ParseKey(text, password []byte) (*Key, error) {
	block, err := decodePEM(text)
	if err != nil {
		return nil, err
	}
	if block.Type != "ENCRYPTED SIGSTORE PRIVATE KEY" && block.Type != "ENCRYPTED COSIGN PRIVATE KEY" {
		return nil, fmt.Errorf("its PEM block is %q; give cosign.key, from \"cosign generate-key-pair\" or \"cosign import-key-pair\"", block.Type)
	}

	der, err := encrypted.Decrypt(block.Bytes, password)
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", ErrPassword, err)
	}
	parsed, err := x509.ParsePKCS8PrivateKey(der)
	if err != nil {
		return nil, fmt.Errorf("the key is damaged: %w", err)
	}
	private, isECDSA := parsed.(*ecdsa.PrivateKey)
	if !isECDSA {
		return nil, errAlgorithm
	}

	public, err := newPublicKey(private.Public())
	return &Key{PublicKey: public, private: private}, err
}

// decodePEM also takes a key as PowerShell saves it, or as it is pasted from an indented block.
func decodePEM(text []byte) (*pem.Block, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, err
	}
	var trimmed []byte
	for line := range bytes.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune("\r\n", c) }) {
		trimmed = append(append(trimmed, bytes.TrimSpace(line)...), '\n')
	}

	block, rest := pem.Decode(trimmed)
	if block == nil {
		return nil, errors.New("it holds no whole PEM block, from a -----BEGIN line to an -----END line")
	}
	if another, _ := pem.Decode(rest); another != nil {
		return nil, errors.New("it holds more than one key")
	}
	return block, nil
}

// Fingerprint is the SHA-256 of the key's DER form.
func (k *PublicKey) Fingerprint() string { return fmt.Sprintf("sha256:%x", sha256.Sum256(k.der)) }

// PEM is the key as cosign.pub holds it.
func (k *PublicKey) PEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: publicBlock, Bytes: k.der})
}

func (k *PublicKey) verifies(message, signature []byte) bool {
	sum := sha256.Sum256(message)
	return ecdsa.VerifyASN1(k.key, sum[:], signature)
}

// sign takes no randomness, and so follows RFC 6979: the same claim always has the same bytes.
func (k *Key) sign(message []byte) ([]byte, error) {
	sum := sha256.Sum256(message)
	return k.private.Sign(nil, sum[:], crypto.SHA256)
}
