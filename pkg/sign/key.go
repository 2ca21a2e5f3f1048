// Package sign writes and checks an image's signature, SBOM and provenance, with a key pair of cosign's, a key service, or no key.
package sign

import (
	"bytes"
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/secure-systems-lab/go-securesystemslib/encrypted"
	protobundle "github.com/sigstore/protobuf-specs/gen/pb-go/bundle/v1"
	protocommon "github.com/sigstore/protobuf-specs/gen/pb-go/common/v1"
	sigstore "github.com/sigstore/sigstore-go/pkg/sign"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const publicBlock = "PUBLIC KEY"

// ErrPassword says that a private key could not be decrypted.
var ErrPassword = errors.New("the password does not open the key")

var errAlgorithm = errors.New("the key is not ECDSA P-256, which is what \"cosign generate-key-pair\" makes")

// PublicKey checks the claims of one key, or of one Identity.
type PublicKey struct{ checker }

type checker interface {
	// Fingerprint is the SHA-256 of a key's DER form, or an identity and its issuer.
	Fingerprint() string
	// PEM is what ParsePublicKey reads. For a key, it is cosign.pub.
	PEM() []byte
	// check takes a bundle, and the bytes that it must have signed.
	check(signed *protobundle.Bundle, message []byte) error
}

// Key makes claims.
type Key struct {
	*PublicKey
	signer signer
}

type signer interface {
	sign(context.Context, sigstore.Content) (*protobundle.Bundle, error)
}

// sign checks what it has made, because a service may answer with what nobody could verify.
func (k *Key) sign(ctx context.Context, content sigstore.Content) (*protobundle.Bundle, error) {
	signed, err := k.signer.sign(ctx, content)
	if err != nil {
		return nil, err
	}
	if err := k.check(signed, content.PreAuthEncoding()); err != nil {
		return nil, fmt.Errorf("the new signature does not verify: %w", err)
	}
	return signed, nil
}

// ParsePublicKey reads cosign.pub, or an identity that was stored in its place.
func ParsePublicKey(text []byte) (*PublicKey, error) {
	block, err := decodePEM(text)
	if err != nil {
		return nil, err
	}
	if block.Type == identityBlock {
		return parseIdentity(block)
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
	return &PublicKey{keyChecker{key: key, der: der}}, err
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
	if err != nil {
		return nil, err
	}
	// With no randomness it follows RFC 6979, so the same claim always has the same bytes.
	return keyOf(public, func(_ context.Context, message []byte) ([]byte, error) {
		sum := sha256.Sum256(message)
		return private.Sign(nil, sum[:], crypto.SHA256)
	}), nil
}

// UTF8 takes a file as Windows may save it: with a byte order mark, and perhaps as UTF-16.
func UTF8(saved []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), saved)
	return text, err
}

// decodePEM also takes a key as PowerShell saves it, or as it is pasted from an indented block.
func decodePEM(text []byte) (*pem.Block, error) {
	text, err := UTF8(text)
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

type keyChecker struct {
	key *ecdsa.PublicKey
	der []byte
}

func (c keyChecker) Fingerprint() string { return fmt.Sprintf("sha256:%x", sha256.Sum256(c.der)) }

func (c keyChecker) PEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: publicBlock, Bytes: c.der})
}

func (c keyChecker) check(signed *protobundle.Bundle, message []byte) error {
	signatures := [][]byte{signed.GetMessageSignature().GetSignature()}
	for _, each := range signed.GetDsseEnvelope().GetSignatures() {
		signatures = append(signatures, each.GetSig())
	}

	sum := sha256.Sum256(message)
	if !slices.ContainsFunc(signatures, func(signature []byte) bool { return ecdsa.VerifyASN1(c.key, sum[:], signature) }) {
		return errors.New("it is not by this key")
	}
	return nil
}

// keySigner signs with a key that lasts, and so needs no certificate and no log.
type keySigner struct {
	hint        string
	signMessage func(ctx context.Context, message []byte) ([]byte, error)
}

func keyOf(public *PublicKey, signMessage func(context.Context, []byte) ([]byte, error)) *Key {
	block, _ := pem.Decode(public.PEM())
	hint := sha256.Sum256(block.Bytes)
	return &Key{PublicKey: public, signer: keySigner{base64.StdEncoding.EncodeToString(hint[:]), signMessage}}
}

func (s keySigner) sign(ctx context.Context, content sigstore.Content) (*protobundle.Bundle, error) {
	signature, err := s.signMessage(ctx, content.PreAuthEncoding())
	if err != nil {
		return nil, err
	}
	signed := &protobundle.Bundle{MediaType: bundleType, VerificationMaterial: &protobundle.VerificationMaterial{
		Content: &protobundle.VerificationMaterial_PublicKey{PublicKey: &protocommon.PublicKeyIdentifier{Hint: s.hint}},
	}}
	addSignature(signed, content, signature)
	return signed, nil
}
