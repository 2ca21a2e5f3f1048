package sign

import (
	"bytes"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"strings"

	protobundle "github.com/sigstore/protobuf-specs/gen/pb-go/bundle/v1"
	sigbundle "github.com/sigstore/sigstore-go/pkg/bundle"
	"github.com/sigstore/sigstore-go/pkg/root"
	"github.com/sigstore/sigstore-go/pkg/tuf"
	"github.com/sigstore/sigstore-go/pkg/verify"
)

// identityBlock holds an Identity as JSON, so that it can be stored wherever a public key can.
const identityBlock = "SIGSTORE IDENTITY"

// issuedBy joins the two parts of an identity's fingerprint.
const issuedBy = " from "

// Identity is whoever signs without a key.
type Identity struct {
	// Subject is a workflow's URL or an email address, and Issuer the OIDC provider that stands for it.
	Subject string `json:"subject"`
	Issuer  string `json:"issuer"`
	// TrustedRoot is nil for the public Sigstore's.
	TrustedRoot []byte `json:"trustedRoot,omitempty"`
}

// IdentityIn takes apart a fingerprint that is an identity's, and not a key's.
func IdentityIn(fingerprint string) (Identity, bool) {
	subject, issuer, found := strings.Cut(fingerprint, issuedBy)
	return Identity{Subject: subject, Issuer: issuer}, found
}

// ForIdentity checks claims by their certificates and their entries in the transparency log. It needs the network only
// for the public Sigstore's trusted root.
func ForIdentity(wanted Identity) (*PublicKey, error) {
	trusted, err := trustedRoot(wanted.TrustedRoot)
	if err != nil {
		return nil, fmt.Errorf("reading Sigstore's trusted root: %w", err)
	}
	options := []verify.VerifierOption{verify.WithTransparencyLog(1), verify.WithObserverTimestamps(1), verify.WithoutStatementPredicate()}
	if len(trusted.CTLogs()) > 0 {
		options = append(options, verify.WithSignedCertificateTimestamps(1))
	}

	c := identityChecker{Identity: wanted}
	c.verifier, err = verify.NewVerifier(trusted, options...)
	if err != nil {
		return nil, err
	}
	c.certificate, err = verify.NewShortCertificateIdentity(wanted.Issuer, "", wanted.Subject, "")
	return &PublicKey{c}, err
}

// IsKeyless reports whether it stands for an identity.
func (k *PublicKey) IsKeyless() bool {
	_, isIdentity := k.checker.(identityChecker)
	return isIdentity
}

func trustedRoot(text []byte) (*root.TrustedRoot, error) {
	if text == nil {
		return root.FetchTrustedRootWithOptions(publicRepository())
	}
	return root.NewTrustedRootFromJSON(text)
}

// publicRepository keeps nothing in the home folder.
func publicRepository() *tuf.Options { return tuf.DefaultOptions().WithDisableLocalCache() }

func parseIdentity(block *pem.Block) (*PublicKey, error) {
	var stored Identity
	if err := json.Unmarshal(block.Bytes, &stored); err != nil {
		return nil, fmt.Errorf("the identity is damaged: %w", err)
	}
	return ForIdentity(stored)
}

type identityChecker struct {
	Identity
	verifier    *verify.Verifier
	certificate verify.CertificateIdentity
}

func (c identityChecker) Fingerprint() string { return c.Subject + issuedBy + c.Issuer }

func (c identityChecker) PEM() []byte {
	stored, _ := json.Marshal(c.Identity) // it has only text
	return pem.EncodeToMemory(&pem.Block{Type: identityBlock, Bytes: stored})
}

func (c identityChecker) check(signed *protobundle.Bundle, message []byte) error {
	entity, err := sigbundle.NewBundle(signed)
	if err != nil {
		return err
	}
	// An envelope holds its message, and the caller looks at what that is about.
	artifact := verify.WithoutArtifactUnsafe()
	if signed.GetDsseEnvelope() == nil {
		artifact = verify.WithArtifact(bytes.NewReader(message))
	}
	_, err = c.verifier.Verify(entity, verify.NewPolicy(artifact, verify.WithCertificateIdentity(c.certificate)))
	return err
}
