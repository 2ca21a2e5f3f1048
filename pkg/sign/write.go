package sign

import (
	"context"
	"errors"
	"fmt"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/registry"
)

// Subject is one manifest to sign.
type Subject struct {
	// Repository is where it lies, and where its claims go.
	Repository string
	v1.Descriptor
	// Identities are the names, as REPOSITORY:TAG, by which clusters know it.
	Identities []string
	// Predicate makes its SBOM or its Provenance. It is called only for one that is missing.
	Predicate func(predicateType string) ([]byte, error)
}

func (s Subject) reference() string { return imageref.Pin(s.Repository, s.Digest.String()) }

// Additions are the claims that a subject lacks, ready to write.
type Additions struct {
	reference string
	bundles   []v1.Image
	// Each tag's layers include those from before. They are nil where the tag stays as it is.
	attestations, signatures []blob
}

// Empty says that the subject has all its claims.
func (a Additions) Empty() bool { return len(a.bundles)+len(a.attestations)+len(a.signatures) == 0 }

// Complete makes the claims that do not verify with this key. It keeps those of other keys.
func (k *Key) Complete(ctx context.Context, from registry.Store, s Subject) (Additions, error) {
	claims, err := k.Claims(ctx, from, s.reference())
	if err != nil {
		return Additions{}, err
	}
	add := Additions{reference: s.reference()}

	for _, identity := range s.Identities {
		if slices.Contains(claims.identities, identity) {
			continue
		}
		layer, err := k.simpleSignature(ctx, s.Digest, identity)
		if err != nil {
			return Additions{}, err
		}
		claims.signatures = append(claims.signatures, layer)
		add.signatures = claims.signatures
	}

	for _, predicateType := range []string{signature, SBOM, Provenance} {
		if err := k.completeStatement(ctx, s, predicateType, &claims, &add); err != nil {
			return Additions{}, err
		}
	}
	return add, nil
}

func (k *Key) completeStatement(ctx context.Context, s Subject, predicateType string, claims *Claims, add *Additions) error {
	needsTag := predicateType != signature && claims.attested[predicateType] == nil && !claims.onlyBundles
	needsBundle := claims.bundled[predicateType] == nil
	if !needsTag && !needsBundle {
		return nil
	}

	predicate, err := claims.predicateFor(s, predicateType)
	if err != nil {
		return err
	}
	signed, err := k.seal(ctx, imageref.Repository(s.Identities[0]), s.Digest, predicateType, predicate)
	if err != nil {
		return err
	}

	if needsTag {
		layer, err := attestation(signed, predicateType)
		if err != nil {
			return err
		}
		claims.attestations = append(claims.attestations, layer)
		add.attestations = claims.attestations
	}
	if needsBundle {
		attached, err := referrer(signed, predicateType, s.Descriptor)
		if err != nil {
			return err
		}
		add.bundles = append(add.bundles, attached)
	}
	return nil
}

// predicateFor prefers what the other form says, so that the two agree.
func (c Claims) predicateFor(s Subject, predicateType string) ([]byte, error) {
	switch {
	case predicateType == signature:
		return []byte("{}"), nil
	case c.attested[predicateType] != nil:
		return c.attested[predicateType], nil
	case c.bundled[predicateType] != nil:
		return c.bundled[predicateType], nil
	}
	return s.Predicate(predicateType)
}

// Write sends the .sig tag last, so that an image which is Signed has all its claims.
func (a Additions) Write(ctx context.Context, to registry.Store) error {
	if len(a.bundles) > 0 {
		if err := to.Attach(ctx, a.reference, a.bundles...); err != nil {
			return explainUnsupported(err)
		}
	}
	if len(a.attestations) > 0 {
		if err := writeTag(ctx, to, imageref.DigestTag(a.reference, attestationSuffix), a.attestations); err != nil {
			return err
		}
	}
	if len(a.signatures) > 0 {
		return writeTag(ctx, to, imageref.DigestTag(a.reference, signatureSuffix), a.signatures)
	}
	return nil
}

func explainUnsupported(err error) error {
	if errors.Is(err, registry.ErrUnsupported) {
		return fmt.Errorf("%w\nSignatures are OCI 1.1 artifacts, which need a registry that stores those, such as Quay 3.12 or later", err)
	}
	return err
}
